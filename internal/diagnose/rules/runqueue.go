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

var runQueue = &rule{
	Kind: report.Kind{
		Name:    "run-queue",
		Problem: "Latency-sensitive goroutines starve behind CPU-bound ones.",
		Detection: "A request, or a goroutine that a timer or a socket woke, waits for a core behind runs that are " +
			"far longer than its own. The finding points at the CPU-bound goroutines, and names the victim.",
		NotReported: "A batch job with a long run queue in which nobody is in a hurry, even if it has a progress ticker, " +
			"and requests that queue behind their equals.",
		Fix:    "Run fewer CPU-bound goroutines than there are cores, or have them yield every millisecond or so.",
		Before: "for _, shard := range shards {\n\tg.Go(shard.compress)\n}",
		After:  "g.SetLimit(max(runtime.GOMAXPROCS(0)-1, 1))\nfor _, shard := range shards {\n\tg.Go(shard.compress)\n}",
	},
	claim: claimRunQueue,
	// With more Ps than cores, it is the operating system's queue that goroutines wait in.
	hidden: func(a *analysis) bool { return a.lacksCores() || a.Cores() < a.Run.Procs },
}

func claimRunQueue(a *analysis) []*cause {
	behind := a.parts.where(func(part *model.Part) bool {
		if a.ofRun(part) || part.Behind == nil || part.Kind != report.Runnable || part.Behind.System {
			return false
		}
		if series := a.seriesOf[part]; series.Site == nil && a.Latency.Names[part.Endpoint] == series.Name ||
			part.Endpoint == 0 && part.Behind == part.Site.Group {
			return false // it is behind its equals
		}
		// A job that is both ends of its own connections holds up only itself.
		connected := slices.ContainsFunc(a.SitesOf(part.Behind), func(site *summary.Site) bool {
			return site.Reason == summary.Network || a.Role(site) == model.Remote
		})
		betweenEndpoints := part.Endpoint != 0 && a.seriesOf[part].Site == nil
		return a.ofSubjectRequest(part) || betweenEndpoints || !connected && !part.Site.Stack.Has("os/exec.")
	})
	type hog struct {
		group    *summary.Group
		endpoint int
	}
	byHog := tally.Partition(behind, func(part *model.Part) hog { return hog{part.Behind, part.Endpoint} })
	return each(byHog, func(same parts) *cause {
		return &cause{
			parts: same, weight: func(part *model.Part) float64 { return part.Confirmed }, accuracy: bound,
			explain: a.explainRunQueue,
		}
	})
}

func (a *analysis) explainRunQueue(f *finding) {
	hogs, work := f.main.Behind, a.Line(f.main)
	// The number of goroutines is what to change, so the line is their go statement, unless a library has that.
	at := work
	if frames := a.UserFrames(hogs.Creation); len(frames) > 0 && f.main.Endpoint == 0 &&
		a.Source.Owner(hogs.Entry) != source.Standard ||
		len(frames) > 0 && hogs.Creation.Has("sync.(*WaitGroup).Go") {
		at = frames[0]
	}
	f.at(at)
	f.When = a.WhenSpent(a.Of(hogs))
	who := "CPU-bound goroutines in " + model.Name(work)
	if endpoint := a.Latency.Names[f.main.Endpoint]; endpoint != "" {
		who = fmt.Sprintf("Requests to %s compute in %s, and", endpoint, model.Name(work))
	}
	f.Summary = who + " fill the cores, so goroutines with little to do wait for one."
	f.observe("The most alive at once was %s, on %s.", units.Count(hogs.PeakAlive), units.Plural(a.Cores(), "core"))
	f.relate("computes at", work)
	f.relate("victim", a.LineOf(cmp.Or(f.series.Site, f.main.Site)))
	f.Fix = fmt.Sprintf("Leave a core free: let at most GOMAXPROCS-1 of the goroutines from %s compute at once, "+
		"with a semaphore or a pool. If the work must have every core, have it call runtime.Gosched about every "+
		"millisecond.", model.Position(at))
	if hogs.PeakAlive < a.Cores() {
		f.Fix = fmt.Sprintf("The goroutines from %s are too few to fill the cores by themselves, "+
			"so a limit on them won't help. Have them call runtime.Gosched about every millisecond, "+
			"or give the process more cores.", model.Position(at))
	}
}
