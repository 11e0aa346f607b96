package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

var thunderingHerd = &rule{
	Kind: report.Kind{
		Name:    "thundering-herd",
		Problem: "Many goroutines are woken, and most go straight back to waiting.",
		Detection: "One `Broadcast` or `close` wakes a crowd, whose members run for microseconds and wait at the " +
			"same line again, having done nothing for another goroutine. " +
			"It costs their switches, and their fight over the lock.",
		NotReported: "A broadcast after which all have work, as at a barrier.",
		Fix: "Wake only the goroutine that can go on: give each its own channel or `sync.Cond`, " +
			"or use `Signal` if any one will do.",
		Before: "s.credit[id]++\ns.changed.Broadcast()",
		After:  "s.credit[id]++\ns.changed[id].Signal()",
	},
	claim: claimHerds,
}

// briefRun is about ten switches. A goroutine that runs for longer has had something to do.
const briefRun = 10 * time.Microsecond

// brevity is 1 for a run that is brief, and falls towards 0 for longer ones.
func brevity(run time.Duration) float64 { return tally.Ratio(briefRun, max(run, briefRun)) }

func claimHerds(a *analysis) []*cause {
	woken := a.Sites.Where(func(site *summary.Site) bool {
		wake := model.MainWake(site)
		return site.Repeats > 0 && wake != nil && wake.Broadcasts() && site.Reason.HandsOver()
	})
	return each(tally.Partition(woken, func(site *summary.Site) summary.Frame { return model.Caller(site.Stack) }), a.herd)
}

func (a *analysis) herd(waits model.Sites) *cause {
	site, runs := waits.Busiest(), waits.Runs()
	wake, waiter := model.MainWake(waits...), model.Caller(site.Stack)
	repeats := tally.Ratio(waits.Sum(func(site *summary.Site) int { return site.Repeats }), runs.Count)
	// With one waiter there is no herd, however often it looks in vain.
	inVain := min(repeats, 1-1/max(waits.Queue().Length(), 1)) * brevity(runs.Quantile(0.5))
	inVain *= tally.Ratio(waits.Sum((*summary.Site).Woken), runs.Count) // the rest are a timer's

	groups := waits.Groups()
	switches := slices.Clone(waits)
	for _, group := range groups {
		switches = append(switches, a.SitesOf(group).Because(summary.Lock)...)
	}
	cpu := a.CPU.All.Where(func(one model.Spend) bool {
		function := model.Caller(one.Stack).Function
		return one.Activity != summary.Switching &&
			(function == waiter.Function || one.Stack.Has("sync.(*Cond).Broadcast", "runtime.closechan"))
	})
	if !a.CPU.Sampled {
		cpu = a.briefRuns(waits)
	}
	cpu = append(cpu, a.switching(switches)...)
	return &cause{cpu: cpu.Scaled(inVain), accuracy: rough, explain: func(f *finding) {
		at := a.Blame(wake.Group, wake.Stack)
		f.at(at)
		f.When = a.WhenStopping("wake-ups", waits)
		f.Summary = fmt.Sprintf("%s wakes up to %s at once in %s, and %s of the wake-ups go straight back to waiting.",
			model.Name(at), units.Plural(waits.Queue().Peak, "goroutine"), model.Name(waiter), units.Percent(repeats))
		f.observe("That is %s wake-ups a second, each running for %s at the median.",
			units.About(a.PerSecond(runs.Count)), units.Duration(runs.Quantile(0.5)))
		f.relate("waits at", a.LineOf(site))
		f.Fix = fmt.Sprintf("At %s, wake only the goroutine that can go on: give each waiter its own channel or sync.Cond, "+
			"or use Signal if any one of them will do.", model.Position(at))
		f.formerly("lock-contention", a.LineOf(site))
		f.formerly("ping-pong", a.LineOf(site))
	}}
}
