package proc

import (
	"fmt"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"time"
)

const (
	// A small child is looked at soon, since it may be short, and then seldom, so as not to disturb it.
	firstLook       = time.Millisecond
	maxPollInterval = 25 * time.Millisecond
	// The kernel's counts of resident pages are approximate, so a report this close to our own peak may be ours.
	peakSlack = 1 << 20
)

// watchPeak returns a function that corrects the peak reported for an ended child.
//
// Linux starts a child's ru_maxrss at its parent's peak, so only a report above
// ours is the child's own. Below that, the answer is the last VmHWM seen while
// the child ran.
func watchPeak(child *Child) func(reported int64) int64 {
	inherited := highWater("self") + peakSlack
	seen := make(chan int64, 1)
	go func() {
		var peak int64
		defer func() { seen <- peak }()
		for pause := firstLook; peak <= inherited; pause = min(pause*3/2, maxPollInterval) {
			select {
			case <-child.done:
				return
			case <-time.After(pause):
				peak = max(peak, highWater(strconv.Itoa(child.cmd.Process.Pid)))
			}
		}
	}()
	return func(reported int64) int64 {
		if peak := <-seen; reported <= inherited && peak <= inherited {
			return peak
		}
		return reported
	}
}

// highWater is a process's peak resident size in bytes, or 0 if it is gone.
func highWater(pid string) int64 {
	status, _ := os.ReadFile("/proc/" + pid + "/status")
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	var kilobytes int64
	_, _ = fmt.Sscan(line, &kilobytes)
	return kilobytes * 1024
}

// Shrink gives back our free memory and forgets our peak, so that more
// children are above it and have their own reported exactly.
func Shrink() {
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // without it, watchPeak looks instead
}
