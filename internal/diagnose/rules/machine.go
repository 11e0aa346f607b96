package rules

import (
	"fmt"
	"time"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// A trace shows a goroutine as running even while the system has taken its thread off the CPU.
const (
	// A process that gets this share of the CPU time that its Ps ask for has the machine to itself.
	fullyServed = 0.8
	// With less than this share, so many Ps only look busy that a wait beside idle ones can hide.
	barelyServed = 0.6
	// With fewer Ps than this at work, waking their threads makes up much of the difference.
	leastAsked = 0.25
)

// cores is how many goroutines could really run at once.
func (s *study) cores() int { return s.Run.OnCores(s.Run.Procs) }

// running leaves out syscalls, which need not use the CPU at all.
func (s *study) running() (total time.Duration) {
	for _, group := range s.Run.Groups {
		total += group.Running
	}
	return total
}

// served is the share of the goroutines' running time in which they really had a CPU, or 1 if that is not known to be less.
func (s *study) served() float64 { return s.servedOf(s.running()) }

// servedOnCores is served, but leaves out what the program took from itself by having more Ps than cores.
func (s *study) servedOnCores() float64 {
	return s.servedOf(min(s.running(), time.Duration(s.cores())*s.Run.Duration))
}

func (s *study) servedOf(asked time.Duration) float64 {
	if share := ratio(s.CPUTime, asked); share > 0 && share < fullyServed && s.ofRun(asked) >= leastAsked {
		return share
	}
	return 1
}

// workingProcs is the mean number of Ps that ran a goroutine on a CPU.
func (s *study) workingProcs() float64 { return s.busyProcs() * s.served() }

// unstretched takes out of a delay what the system added to it.
func (s *study) unstretched(cost report.Cost) report.Cost {
	if cost.Metric == report.P99Seconds {
		cost.Value *= s.served()
	}
	return cost
}

func (s *study) machineNotes() (notes []string) {
	if s.cores() < s.Run.Procs && s.Limit == nil {
		notes = append(notes, fmt.Sprintf("GOMAXPROCS is %d on %s. A P can look busy while it waits for a core, and only idle cores count as lost time. "+
			"`schedscope tune` finds the best setting.", s.Run.Procs, units.Plural(s.cores(), "core")))
	}
	if share := s.servedOnCores(); share < 1 {
		notes = append(notes, fmt.Sprintf("The program got only %s of the CPU time that it asked for, probably because of other processes. "+
			"That stretches every time here, so delays are graded lower, and a fault can hide. Run it again on a quieter machine.", units.Percent(share)))
	}
	return notes
}
