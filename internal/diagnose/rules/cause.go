package rules

import (
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/replay"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
	"github.com/schedscope/schedscope/internal/report"
)

// cause is what a rule holds to blame for some of the budgets.
type cause struct {
	// parts are the stretches of paths that it causes. If weight is set, it causes only that share of each.
	parts  parts
	weight func(*model.Part) float64
	// overlaps is set if the fix only lets work overlap, and so needs idle cores.
	overlaps bool
	// unseenDemand is set if a limit holds back one sender, or a buffer, and not a crowd. How far it could be raised
	// is then unknown, so severity counts only what doubling it would save.
	unseenDemand bool
	// outside is set for a wait that is a request's job. Only what it takes beyond the typical time is then lost.
	// If repeated is set too, that is the time of one wait.
	outside, repeated bool

	// cpu is the CPU that it uses. With it go the path's running in those samples, and its delay in those switches.
	cpu model.CPU
	// polls is set if that CPU is spent on waiting, so that saving it does not shorten the wait.
	polls bool

	// change adds to a scenario what the fix does besides saving cpu. It may be nil.
	change   func(*replay.Scenario)
	accuracy accuracy
	// explain sets the finding's line, summary and advice. It is called only if there is something to report.
	explain func(*finding)
}

// claim is what a cause gets, once earlier causes have had theirs.
type claim struct {
	*cause
	cpu model.CPU
	// direct and indirect are shares of parts: those that the cause names, and those that go with its CPU.
	direct, indirect map[*model.Part]float64
	order            parts
}

func (c *claim) share(part *model.Part) float64 { return c.direct[part] + c.indirect[part] }

// claim gives a cause what it asks for of the time that is still unclaimed.
func (a *analysis) claim(c *cause) *claim {
	got := &claim{cause: c, direct: map[*model.Part]float64{}, indirect: map[*model.Part]float64{}}
	take := func(into map[*model.Part]float64, part *model.Part, share float64) {
		if share = min(share, 1-a.claimedTime[part]); share > 0 {
			if got.share(part) == 0 {
				got.order = append(got.order, part)
			}
			into[part] += share
			a.claimedTime[part] += share
		}
	}
	for _, part := range c.parts {
		weight := 1.0
		if c.weight != nil {
			weight = min(c.weight(part), 1)
		}
		take(got.direct, part, weight*(1-a.claimedTime[part]))
	}

	taken := map[int]float64{} // as a share of each spend
	for _, one := range c.cpu {
		whole := a.WholeShare(one)
		if one.Share = min(one.Share, whole-a.claimedCPU[one.Index]); one.Share > 0 {
			a.claimedCPU[one.Index] += one.Share
			taken[one.Index] += one.Share / whole
			got.cpu = append(got.cpu, one)
		}
	}
	if got.cpu.Share() < lowSaving/10 {
		return got // too little to show on any path
	}
	for _, part := range a.parts {
		var share float64
		for _, one := range part.CPU {
			share += one.Share * taken[one.Index]
		}
		switch {
		case part.Behind == nil && part.Kind == report.Runnable:
			// With no core free, it queues behind others' work. Beside its waker, at best the two would overlap.
			busy := float64(a.Cores()) - part.IdleCores
			share = taken[a.SwitchIndex(part.Site)] * min(part.IdleCores, 1) / (1 + min(busy, 1))
		case part.Behind == nil:
			share = tally.Ratio(share, part.CPU.Share()) // the tracer's share would not be there untraced
		}
		if c.polls && part.Behind == nil { // it is a wait, so no other cause gets it either
			a.claimedTime[part] = min(a.claimedTime[part]+share, 1)
		} else {
			take(got.indirect, part, share)
		}
	}
	return got
}

// maxSwitchCost is the most CPU that one switch is charged. More is the cost of waking an idle core, which a
// lightly loaded program pays however it hands over its work.
const maxSwitchCost = 2 * time.Microsecond

// switching is the scheduler's time in resuming goroutines from the sites.
func (a *analysis) switching(sites model.Sites) model.CPU {
	cpu := a.Switching(sites)
	for i, site := range sites {
		limit := tally.Ratio(time.Duration(site.SchedDelay.Count)*maxSwitchCost, a.Run.Busy+a.Run.SchedulerTime)
		cpu[i].Share = min(cpu[i].Share, limit)
	}
	return cpu
}

// briefRuns is the CPU of the usual runs that end at the sites. Events give that more exactly than a few samples do.
func (a *analysis) briefRuns(sites model.Sites) (cpu model.CPU) {
	for _, site := range sites {
		spent := site.Ran.Quantile(0.5) * time.Duration(site.Ran.Count)
		cpu = append(cpu, a.Of(site.Group).Scaled(min(tally.Ratio(spent, site.Group.Running), 1))...)
	}
	return cpu
}

// skip returns the change that takes away the waits at some sites.
func skip(sites model.Sites) func(*replay.Scenario) {
	return func(s *replay.Scenario) {
		for _, site := range sites {
			s.Waits[site.ID] = replay.Skip
			s.NoSwitch[site.ID] = true
		}
	}
}

// spread returns the change that lets a group's work use every core.
func spread(group *summary.Group) func(*replay.Scenario) {
	return func(s *replay.Scenario) { s.Spread[group.Start.ID] = true }
}
