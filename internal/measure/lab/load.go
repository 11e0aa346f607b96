package lab

import (
	"fmt"
	"sync"
	"time"

	"github.com/schedscope/schedscope/internal/measure/lab/host"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

const (
	sampleTime   = 60 * time.Millisecond
	firstSamples = 5
	// An idle machine gives over 95%, and one busy thread beside two of ours leaves 75% or less.
	minShare = 0.85
)

// load finds other work by asking for every core and seeing how much CPU
// comes. Unlike a load average, that means the same inside a container.
type load struct {
	machine    report.Machine
	asked, got float64 // CPU seconds
}

func (l *load) sample(times int) {
	threads := min(l.machine.GOMAXPROCS, l.machine.Cores)
	cores := float64(threads)
	if l.machine.CPULimit > 0 {
		cores = min(cores, l.machine.CPULimit)
	}
	before, started := host.Usage().CPU, time.Now()
	var spinners sync.WaitGroup
	for range threads {
		spinners.Go(func() {
			for time.Since(started) < sampleTime*time.Duration(times) {
				keep(compute(1000))
			}
		})
	}
	spinners.Wait()
	l.asked += cores * time.Since(started).Seconds()
	l.got += (host.Usage().CPU - before).Seconds()
}

func (l *load) warning() string {
	if l.got >= minShare*l.asked {
		return ""
	}
	return fmt.Sprintf("The machine is busy: the lab got only %s of the CPU that it asked for. "+
		"Times will be too long and verdicts may be wrong, so stop other work and run it again.",
		units.Percent(l.got/l.asked))
}
