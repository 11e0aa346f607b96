package model

import (
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/tally"
)

// A trace shows a goroutine as running even while the system has taken its thread off the CPU.
const (
	// A process that gets this share of the CPU time that it asks for has the machine to itself.
	fullAvailability = 0.8
	// With fewer cores than this at work, waking their threads makes up much of the difference.
	minDemand = 0.25
)

// Cores is how many goroutines could really run at once.
func (m *Model) Cores() int { return m.Run.OnCores(m.Run.Procs) }

// UsedCores is the mean number of cores that ran a goroutine or the scheduler.
func (m *Model) UsedCores() float64 {
	return min(m.OfRun(m.Run.Busy+m.Run.SchedulerTime), float64(m.Cores()))
}

// Availability is the share of the running time that fits on the cores in which the process really had a CPU,
// or 1 if that is not known to be less.
func (m *Model) Availability() float64 {
	var running time.Duration // without syscalls, which need not use the CPU at all
	for _, group := range m.Run.Groups {
		running += group.Running
	}
	asked := min(running, time.Duration(m.Cores())*m.Run.Duration)
	if share := tally.Ratio(m.CPUTime, asked); share > 0 && share < fullAvailability && m.OfRun(asked) >= minDemand {
		return share
	}
	return 1
}
