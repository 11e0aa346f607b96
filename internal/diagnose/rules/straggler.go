package rules

import (
	"fmt"

	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

var straggler = &rule{
	Kind: report.Kind{
		Name:    "straggler",
		Problem: "A join waits for the last of several workers while cores idle.",
		Detection: "The path stays in one of a group of goroutines after its fellows have finished, " +
			"once or at each barrier. It costs what an even split would save.",
		NotReported: "Goroutines from different `go` statements, whose tasks need not be alike, " +
			"and the short tail of any parallel job.",
		Fix: "Split the work into many more pieces than there are workers, and let each take the next when it is " +
			"free. Start the largest first.",
		Before: "for w := range workers {\n\twg.Go(func() { process(items[w*n/workers : (w+1)*n/workers]) })\n}",
		After:  "par.For(len(items), func(i int) { process(items[i : i+1]) })",
	},
	claim:  claimStragglers,
	hidden: (*analysis).lacksPathOrCores,
}

func claimStragglers(a *analysis) []*cause {
	awaited := a.parts.where(func(part *model.Part) bool {
		if !a.ofRun(part) || part.Via == nil || !a.isWork(part) || part.Group().PeakAlive == 1 ||
			a.stageOf(part) != part.Group() {
			return false
		}
		return part.Via.Site.Group != part.Group() || a.Role(part.Via.Site) == model.Join
	})
	return each(tally.Partition(awaited, (*model.Part).Group), func(same parts) *cause {
		group := same[0].Group()
		c := &cause{parts: same, overlaps: true, change: spread(group), accuracy: precise, explain: a.explainStraggler}
		// Those that queue or take turns have not finished.
		queued := a.SitesOf(group).Where(func(site *summary.Site) bool {
			role, wake := a.Role(site), model.MainWake(site)
			return role == model.Pool || role == model.Answer || role == model.NextItem && wake != nil && wake.Group == group
		})
		finished := max(1-tally.Ratio(queued.Queue().Occupied, group.Activity.Time), 0)
		c.weight = func(part *model.Part) float64 {
			if part.Kind == report.Running {
				return finished * tally.Ratio(group.Activity.Uneven, group.Activity.Time)
			}
			return finished * tally.Ratio(group.Activity.Tail, group.Activity.Time)
		}
		if group.Running < group.Activity.Total/2 {
			c.change = nil // a replay can spread computing, but not waits
		}
		return c
	})
}

func (a *analysis) explainStraggler(f *finding) {
	group, join := f.main.Group(), f.main.Via.Site
	start := a.Blame(group, group.Creation)
	f.at(start)
	// A loop in the goroutine's own body is where its share of the work is laid out.
	if frames := a.UserFrames(a.Stack(f.main)); len(frames) > 0 {
		if body := frames[len(frames)-1]; model.Declared(body) == model.Declared(start) && a.Source.InLoop(body) {
			f.at(body)
			f.relate("started at", start)
		}
	}
	f.When = a.WhenWaiting(model.Sites{join})
	f.Summary = fmt.Sprintf("%s waits for the last of %s that %s starts, while cores idle. Most often that one is %s.",
		model.Name(a.LineOf(join)), units.Plural(group.PeakAlive, "goroutine"), model.Name(start), a.Doing(f.main))
	f.observe("While any of them has work, %.1f do on average.", tally.Ratio(group.Activity.Total, group.Activity.Time))
	f.followMain()
	f.relate("waits at", a.LineOf(join))
	f.relate("works at", a.Line(f.main))
	f.Fix = fmt.Sprintf("Split the work at %s into many more pieces than there are workers, "+
		"and let each take the next when it is free. par.For, in github.com/schedscope/schedscope/kit/par, does that.",
		model.Position(start))
	if f.main.Kind != report.Running {
		f.Fix = fmt.Sprintf("Don't wait for a whole batch at %s: let each worker take its next item when it is free. "+
			"Or give the slow call a deadline.", model.Position(a.LineOf(join)))
	}
}
