package rules

import (
	"fmt"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/replay"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

var gcPressure = &rule{
	Kind: report.Kind{
		Name:    "gc-pressure",
		Problem: "Allocation, collection and assists cost throughput or tail latency.",
		Detection: "The GC takes CPU, or holds up the path with its pauses, assists and workers. " +
			"It costs what the better of two fixes would save: not allocating at the line that allocates most, " +
			"or a higher GOGC.",
		NotReported: "The ordinary allocation of a busy program, and collection on cores that had nothing else to do.",
		Fix: "Allocate less at that line: reuse a buffer, size a slice once, keep values out of the heap. " +
			"A higher GOGC trades memory for fewer collections.",
		Before: "for _, page := range pages {\n\tbuf := make([]byte, 0, 64<<10)\n\tsend(render(buf, page))\n}",
		After:  "buf := make([]byte, 0, 64<<10)\nfor _, page := range pages {\n\tsend(render(buf[:0], page))\n}",
	},
	claim: claimGC,
}

const (
	// suggestedGOGC is what to try in place of the default of 100.
	suggestedGOGC = "400"
	// savedByGOGC is less than the three collections in four that it skips, since as much still has to be swept.
	savedByGOGC = 0.5
)

func claimGC(a *analysis) []*cause {
	sites := a.allocationSites()
	ofTopLine := sites.Share(sites.Top())
	// The first few cycles are the heap growing to its size.
	recurs := saturating(a.Run.GC.Cycles, 2)
	saved := max(ofTopLine, savedByGOGC) * recurs
	unqueued := max(1-a.meanRunnable(), 0)
	weight := func(part *model.Part) float64 {
		if part.Kind == report.InGC {
			return saved
		}
		return saved * unqueued // with a run queue, it would have waited for a core in any case
	}
	return []*cause{{
		parts:  a.parts.where(func(part *model.Part) bool { return part.Kind == report.InGC || resumesAfterGC(part) }),
		weight: weight,
		cpu: slices.Concat(a.CPU.All.On(summary.Collecting).Scaled(saved),
			a.CPU.All.On(summary.Allocating).Scaled(ofTopLine*recurs)),
		change:   a.withoutGC,
		accuracy: rough,
		explain:  func(f *finding) { a.explainGC(f, sites) },
	}}
}

// resumesAfterGC reports whether a part is the wait for a core of a goroutine that the GC had stopped.
// Nothing else preempts one early in its time slice.
func resumesAfterGC(part *model.Part) bool {
	if part.Kind != report.Runnable || part.Behind != nil {
		return false
	}
	return part.Site.Reason == summary.GCWait || part.Site.Reason == summary.Preempted && len(part.Site.Stack) == 0
}

// meanRunnable is how many of the program's goroutines wait for a core, on average.
func (a *analysis) meanRunnable() (mean float64) {
	for _, group := range a.Sites.Groups() {
		mean += a.OfRun(group.Runnable)
	}
	return mean
}

func (a *analysis) withoutGC(s *replay.Scenario) {
	s.NoAssists = true
	skip(model.Sites(a.Run.Sites).Because(summary.GCWait))(s)
}

// allocation is a line of the user's, and the line of a library's under it that allocates, if there is one.
type allocation struct{ own, library summary.Frame }

// allocationSites weighs two views evenly: CPU samples favour many small
// objects, and the stacks that set off the GC favour large ones.
func (a *analysis) allocationSites() (sites tally.Sums[allocation]) {
	var triggers model.CPU
	for i := range a.Run.GC.Triggers {
		triggers = append(triggers, model.Spend{Sample: &a.Run.GC.Triggers[i], Share: float64(a.Run.GC.Triggers[i].Count)})
	}
	for _, view := range []model.CPU{a.CPU.All.On(summary.Allocating), triggers} {
		view = view.Where(func(one model.Spend) bool { return one.Group != nil && !one.Group.System && len(one.Stack) > 0 })
		for _, one := range view.Scaled(tally.Ratio(1, view.Share())) {
			site := allocation{own: a.Blame(one.Group, one.Stack)}
			if frames := a.LibraryFrames(one.Stack); len(frames) > 0 {
				site.library = frames[0]
			}
			sites.Add(site, one.Share)
		}
	}
	return sites
}

func (a *analysis) explainGC(f *finding, sites tally.Sums[allocation]) {
	var lines tally.Sums[summary.Frame]
	for _, site := range sites.Keys {
		lines.Add(site.own, sites.Weight[site])
	}
	gc, at := a.Run.GC, lines.Top()
	f.at(at)
	f.When = a.WhenCollecting()
	f.Summary = fmt.Sprintf("The program allocates %s a second, so the GC runs %s times a second.",
		units.Bytes(float64(gc.Allocated)/a.Run.Duration.Seconds()), units.About(a.PerSecond(gc.Cycles)))
	f.observe("Collecting takes %s of the CPU and allocating %s, and the world is stopped for %s of the run.",
		units.Percent(a.CPU.All.On(summary.Collecting).Share()), units.Percent(a.CPU.All.On(summary.Allocating).Share()),
		units.Percent(a.OfRun(gc.Paused)))
	f.Try = map[string]string{"GOGC": suggestedGOGC}
	f.Fix = "GOGC=" + suggestedGOGC + " collects less often than the default, for up to 2.5 times the heap."
	if at.File == "" {
		return
	}
	f.observe("About %s of the allocation is from this line.", units.Percent(lines.Share(at)))
	if lines.Share(at) >= 1.0/3 {
		f.Fix = fmt.Sprintf("Allocate less at %s: reuse its buffers or objects, or size them once. "+
			"With no change to the code, %s", model.Position(at), f.Fix)
	} else {
		f.Fix = "The allocation is spread over many lines, so a change to any one will gain little. " +
			"Start with the setting: " + f.Fix
	}
	if top := sites.Top(); top.own == at && top.library.File != "" {
		f.relate("in the library at", top.library)
	}
	for _, line := range lines.Ranked() {
		if lines.Share(line) >= lowSaving {
			f.relate("also allocates", line)
		}
	}
}
