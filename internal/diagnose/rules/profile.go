package rules

import (
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

const (
	// With fewer samples, a share is off by more than a medium finding's worth.
	fewestSamples = 40
	// A program that keeps less of a P busy has no CPU worth winning back, whatever the shares.
	idleBusy = 0.05
	// A fault that takes less of a P than this is not urgent, and explains a lack of samples.
	lightProcs = 0.25
)

// profile divides the program's CPU among stacks. It leaves out the tracer,
// and the collector's use of Ps that would have idled.
type profile struct {
	spent   spending
	samples int
	// sampled is set if there are enough samples. If not, spent is estimated from events.
	sampled bool
	idle    bool
	// blind is set if enough CPU was used to hide a fault, and samples don't show where.
	blind bool
}

// spend is a share of the CPU.
type spend struct {
	summary.Sample
	share float64
}

type spending []spend

func newProfile(run *summary.Run) profile {
	var p profile
	for _, sample := range run.Samples {
		if sample.Activity != summary.Tracing && sample.Activity != summary.IdleCollecting {
			p.spent = append(p.spent, spend{Sample: sample})
			p.samples += sample.Count
		}
	}
	for i := range p.spent {
		p.spent[i].share = ratio(p.spent[i].Count, p.samples)
	}
	p.idle = ratio(run.Busy, run.Duration) < idleBusy
	if p.sampled = p.samples >= fewestSamples; !p.sampled {
		p.spent = estimate(run)
		p.blind = !p.idle && (len(run.Samples) == 0 || ratio(run.Busy, run.Duration) >= lightProcs)
	}
	return p
}

// estimate lets the stacks of preemptions stand in for samples, and the time
// that Ps spent between goroutines for the scheduler's.
func estimate(run *summary.Run) spending {
	total := run.Busy + run.SchedulerTime
	spent := spending{
		{summary.Sample{Activity: summary.Switching}, ratio(run.SchedulerTime, total)},
		{summary.Sample{Activity: summary.Collecting}, ratio(run.GC.Working, total)},
	}
	for _, site := range run.Sites {
		if site.Reason == summary.Preempted && !site.Group.System {
			spent = append(spent, spend{summary.Sample{Group: site.Group, Stack: site.Stack, When: site.Stops}, ratio(site.Ran.Sum, total)})
		}
	}
	return spent
}

func (all spending) where(keep func(spend) bool) (some spending) {
	for _, one := range all {
		if keep(one) {
			some = append(some, one)
		}
	}
	return some
}

func (all spending) on(activities ...summary.Activity) spending {
	return all.where(func(one spend) bool { return slices.Contains(activities, one.Activity) })
}

func (all spending) by(groups ...*summary.Group) spending {
	members := make(map[*summary.Group]bool, len(groups))
	for _, group := range groups {
		members[group] = true
	}
	return all.where(func(one spend) bool { return members[one.Group] })
}

func (all spending) share() (sum float64) {
	for _, one := range all {
		sum += one.share
	}
	return sum
}

// lines sums shares by the user's line that is to blame.
func (s *study) lines(all spending) (byLine tally[summary.Frame]) {
	for _, one := range all {
		if len(one.Stack) > 0 && one.Group != nil && !one.Group.System {
			byLine.add(s.blame(one.Group, one.Stack), one.share)
		}
	}
	return byLine
}

// switchingFor is the scheduler's share of the CPU that goes on so many of
// the run's switches. Its samples have no goroutine, so they are shared out evenly.
func (s *study) switchingFor(switches int) float64 {
	return s.cpu.spent.on(summary.Switching).share() * s.ofSwitches(switches)
}

// busyProcs is the mean number of Ps that ran a goroutine.
func (s *study) busyProcs() float64 { return s.ofRun(s.Run.Busy) }
