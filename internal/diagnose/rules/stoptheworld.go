package rules

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

var stopTheWorld = &rule{
	Kind: report.Kind{
		Name:    "stop-the-world",
		Problem: "A call that stops every goroutine is made often, or takes long.",
		Detection: "The path is held up by `runtime.ReadMemStats`, `runtime.Stack` of all goroutines, " +
			"a goroutine profile, `runtime.GC` or their like. That takes in the stop itself, the restart, " +
			"and the collections that are forced.",
		NotReported: "A call now and then, as a metrics scrape makes. The GC's own pauses are gc-pressure.",
		Fix:         "Read `runtime/metrics`, which stops nothing, or make the call on a slow ticker and keep its result.",
		Before:      "var m runtime.MemStats\nruntime.ReadMemStats(&m)\nused := m.HeapAlloc",
		After: "s := []metrics.Sample{{Name: \"/memory/classes/heap/objects:bytes\"}}\nmetrics.Read(s)\nused " +
			":= s[0].Value.Uint64()",
	},
	claim:  claimWorldStops,
	hidden: (*analysis).lacksPath,
}

// forcesGC reports whether a stack asks for a collection.
func forcesGC(stack summary.Stack) bool {
	return slices.ContainsFunc(stack, func(f summary.Frame) bool { return f.Function == "runtime.GC" })
}

func claimWorldStops(a *analysis) []*cause {
	stops := a.Sites.Where(func(site *summary.Site) bool {
		return site.Reason == summary.WorldPause &&
			!site.Stack.Has("runtime.StartTrace", "runtime.trace", "runtime/trace.") ||
			site.Reason == summary.GCPause && forcesGC(site.Stack)
	})
	return each(a.ByLine(stops), a.worldStop)
}

func (a *analysis) worldStop(stops model.Sites) *cause {
	site := slices.MaxFunc(stops, func(a, b *summary.Site) int { return cmp.Compare(a.Wait.Sum, b.Wait.Sum) })
	at, call, pauses := a.LineOf(site), a.RuntimeCall(site.Stack), stops.Waits()
	inCall := func(group *summary.Group, stack summary.Stack) bool {
		return call != "" && a.RuntimeCall(stack) == call && a.Blame(group, stack) == at
	}
	c := &cause{cpu: a.CPU.All.Where(func(one model.Spend) bool { return inCall(one.Group, one.Stack) })}
	var forced float64
	if forcesGC(site.Stack) {
		forced = min(tally.Ratio(pauses.Count, a.Run.GC.Cycles), 1)
		c.cpu = append(c.cpu, a.CPU.All.On(summary.Collecting).Scaled(forced)...)
	}
	c.parts = a.parts.where(func(part *model.Part) bool { return part.Site != nil && part.Kind != report.Running })
	c.weight = func(part *model.Part) float64 {
		switch {
		case part.Site == site, part.Behind == nil && inCall(part.Site.Group, part.Site.Stack):
			return 1
		case part.Kind == report.InGC:
			return forced
		}
		return 0
	}
	c.explain = func(f *finding) {
		at := a.callLine(at, call)
		f.at(at)
		f.When = a.WhenStopping("stops of the world", stops)
		f.Summary = fmt.Sprintf("%s calls %s, which stops every goroutine, %s times a second.",
			model.Name(at), cmp.Or(call, "a function"), units.About(a.PerSecond(pauses.Count)))
		f.observe("Each stop lasts %s at the median, and the longest %s. Starting the goroutines again takes longer still.",
			units.Duration(pauses.Quantile(0.5)), units.Duration(pauses.Max))
		if callers := a.UserFrames(site.Stack); len(callers) > 1 {
			f.relate("called from", callers[1])
		}
		f.Fix = fmt.Sprintf("Make the call at %s rarely, as on a slow ticker, and keep its result.", model.Position(at))
		switch {
		case forced > 0:
			f.Fix = fmt.Sprintf("Remove the forced collection at %s. To bound the heap, set GOMEMLIMIT.", model.Position(at))
			f.formerly("gc-pressure", at)
		case site.Stack.Has("testing.(*B).StopTimer", "testing.(*B).StartTimer"):
			f.Fix = fmt.Sprintf("StopTimer and StartTimer each read the memory statistics. "+
				"Take them out of the loop at %s.", model.Position(at))
		case site.Stack.Has("runtime.ReadMemStats"):
			f.Fix += " runtime/metrics gives the same figures, and stops nothing."
		case site.Stack.Has("runtime.Stack"):
			f.Fix += " For a count, use runtime.NumGoroutine; for one goroutine's stack, pass false."
		}
	}
	return c
}

// callLine returns the line that has a call. A stack gives the return statement for one that was deferred.
func (a *analysis) callLine(at summary.Frame, call string) summary.Frame {
	name := strings.TrimPrefix(path.Ext(call), ".")
	if strings.Contains(a.Source.Text(at), name) {
		return at
	}
	for _, written := range a.Source.Settings(name) {
		if written.File == at.File && path.Ext(written.Function) == path.Ext(model.Declared(at)) {
			at.Line = written.Line
		}
	}
	return at
}
