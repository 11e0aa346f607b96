package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/source"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

var tinyGoroutines = &rule{
	Kind: report.Kind{
		Name:    "tiny-goroutines",
		Problem: "Goroutines do too little to pay for their start.",
		Detection: "One line starts goroutines that run for microseconds each. " +
			"It costs the CPU spent on starting, scheduling and ending them, and on collecting their closures.",
		NotReported: "Goroutines that exist to wait for the network or a timer, and those that the standard library " +
			"starts for each request.",
		Fix: "Give each goroutine a range of items, or do the work inline when there is little of it. " +
			"`For`, `Map` and `Chunks` from `github.com/schedscope/schedscope/kit/par` do both by themselves.",
		Before: "for i := range xs {\n\twg.Go(func() { xs[i] *= 2 })\n}",
		After:  "par.For(len(xs), func(i int) { xs[i] *= 2 })",
	},
	claim: claimTinyGoroutines,
}

func claimTinyGoroutines(a *analysis) []*cause {
	var ended []*summary.Group
	for _, group := range a.Run.Groups {
		if group.Work.Count > 1 && a.Source.Owner(model.Caller(group.Creation)) != source.Standard && !a.existsToWait(group) {
			ended = append(ended, group)
		}
	}
	// A function that splits its work in two has two go statements, and one problem.
	return each(tally.Partition(ended, func(group *summary.Group) string { return a.startingLoop(group).Function }),
		a.tinyGoroutines)
}

// existsToWait reports whether most of a group's goroutines wait for the outside world for longer than they run.
func (a *analysis) existsToWait(group *summary.Group) bool {
	return 2*a.SitesOf(group).Sum(func(site *summary.Site) int {
		if site.Wait.Quantile(0.5) < 10*briefRun {
			return 0
		}
		if a.Role(site) == model.Remote || site.Reason == summary.Syscall {
			return site.Wait.Count
		}
		return site.External()
	}) >= group.Count
}

// startingLoop passes over helpers that start one goroutine, to the user's loop that calls them.
func (a *analysis) startingLoop(group *summary.Group) summary.Frame {
	// Further out, a loop is more likely the program's main one than the one over the items.
	frames := a.UserFrames(group.Creation)
	if i := slices.IndexFunc(frames[:min(2, len(frames))], a.Source.InLoop); i >= 0 {
		return frames[i]
	}
	return a.Blame(group, group.Creation)
}

func (a *analysis) tinyGoroutines(groups []*summary.Group) *cause {
	var work summary.Histogram
	var switches, starts model.Sites
	var starters []string
	for _, group := range groups {
		work.Merge(group.Work)
		starts = append(starts, group.Start)
		switches = append(switches,
			a.SitesOf(group).Where(func(site *summary.Site) bool { return site.Reason != summary.Lock })...)
		starters = append(starters, model.Caller(group.Creation).Function, a.startingLoop(group).Function,
			group.Entry.Function)
	}
	started := 0
	for _, group := range a.Run.Groups {
		started += group.Work.Count
	}
	most := slices.MaxFunc(groups, func(a, b *summary.Group) int { return cmp.Compare(a.Count, b.Count) })
	at := a.startingLoop(most)
	byStarter := func(sample *summary.Sample) bool {
		return slices.Contains(starters, model.Caller(sample.Stack).Function)
	}
	joining := a.CPU.All.In("sync.(*WaitGroup).Add", "sync.(*WaitGroup).Done").Where(func(one model.Spend) bool {
		return byStarter(one.Sample)
	})
	cpu := slices.Concat(
		a.CPU.All.On(summary.Spawning).Scaled(tally.Ratio(work.Count, started)), a.switching(switches), joining,
		a.Garbage(byStarter),
	)
	return &cause{cpu: cpu.Scaled(brevity(work.Quantile(0.5))), accuracy: rough, explain: func(f *finding) {
		f.at(at)
		f.When = a.WhenStopping("goroutines started", starts)
		f.Summary = fmt.Sprintf("%s starts and schedules %s goroutines a second that run for %s each.",
			model.Name(at), units.About(a.PerSecond(work.Count)), units.Duration(work.Quantile(0.5)))
		f.observe("%s started and ended; 9 in 10 ran for under %s.",
			units.Plural(work.Count, "goroutine"), units.Duration(work.Quantile(0.9)))
		f.relate("go statement", model.Caller(most.Creation))
		f.Fix = fmt.Sprintf("At %s, give each goroutine a range of items, enough for 100 µs of work or more, "+
			"or do the work inline. par.For, in github.com/schedscope/schedscope/kit/par, sizes the ranges by itself.",
			model.Position(at))
	}}
}
