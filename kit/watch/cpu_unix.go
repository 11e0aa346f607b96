//go:build unix

package watch

import (
	"syscall"
	"time"
)

// cpuSeconds asks the system, since the runtime's own estimate moves only at garbage collections.
func cpuSeconds() float64 {
	var usage syscall.Rusage
	if syscall.Getrusage(syscall.RUSAGE_SELF, &usage) != nil {
		return unknown
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}
