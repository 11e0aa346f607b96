package rules

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/source"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

var tinyGoroutines = &rule{
	Kind: report.Kind{
		Name:    "tiny-goroutines",
		Problem: "Goroutines do too little to pay for their start.",
		Detection: "One line starts at least 10,000 goroutines a second, and they run for under 10 µs each. " +
			"The cost is the share of the CPU spent starting, scheduling and ending them. " +
			"`schedscope lab granularity` finds the size from which a goroutine pays on your machine, and `spawn` and `stack` what one costs.",
		NotReported: "Goroutines that exist to wait for the network or a timer, and those that the standard library starts for each request.",
		Fix:         "Give each goroutine a range of items, or do the work inline when there is little of it. `par.For`, `par.Map` and `par.Chunks` from kit do both by themselves.",
		Before:      "for i := range xs {\n\twg.Go(func() { xs[i] *= 2 })\n}",
		After:       "par.For(len(xs), func(i int) { xs[i] *= 2 })",
	},
	find:     findTinyGoroutines,
	explains: []*rule{lockContention, serialStage, pingPong, runQueue, gcPressure},
}

const (
	// A start costs about a microsecond, so fewer than this take under 1% of a core.
	leastStartRate = 10_000
	// From here a goroutine each is within about a tenth of the speed of chunks.
	tinyWork = 10 * time.Microsecond
	// A goroutine that waits this long for the outside world is there to overlap its wait.
	worthwhileWait = 100 * time.Microsecond
)

func findTinyGoroutines(s *study) []*finding {
	var tiny []*summary.Group
	for _, group := range s.Run.Groups {
		starter := caller(group.Creation)
		if group.Work.Count > 0 && group.Work.Quantile(0.5) < tinyWork && s.Source.Owner(starter) != source.Standard && !s.existsToWait(group) {
			tiny = append(tiny, group)
		}
	}
	// A function that splits its work in two has two go statements, and one fault.
	return each(partition(tiny, func(group *summary.Group) string { return s.startingLoop(group).Function }), s.judgeTiny)
}

func (s *study) existsToWait(group *summary.Group) bool {
	waiting := 0
	for _, site := range s.sitesOf[group] {
		if site.Wait.Quantile(0.5) >= worthwhileWait {
			waiting += site.External()
		}
	}
	return 2*waiting >= group.Count
}

// startingLoop passes over helpers that start one goroutine, to the user's loop that calls them.
func (s *study) startingLoop(group *summary.Group) summary.Frame {
	inLoop := func(f summary.Frame) bool { return s.Source.Owner(f) == source.User && s.Source.InLoop(f) }
	// Further out, a loop is more likely the program's main one than the one over the items.
	first := max(s.Source.Blame(group.Creation), 0)
	if i := slices.IndexFunc(group.Creation[first:min(first+2, len(group.Creation))], inLoop); i >= 0 {
		return group.Creation[first+i]
	}
	return s.blame(group, group.Creation)
}

func (s *study) judgeTiny(groups []*summary.Group) *finding {
	var work summary.Histogram
	started, switches := 0, 0
	for _, group := range groups {
		work.Merge(group.Work)
		switches += group.Delay.Count
	}
	for _, group := range s.Run.Groups {
		started += group.Work.Count
	}
	share := s.cpu.spent.on(summary.Spawning).share()*ratio(work.Count, started) + s.switchingFor(switches)
	if s.perSecond(work.Count) < leastStartRate || !s.cpu.sampled && share < parallelSwitchShare {
		return nil
	}
	most := slices.MaxFunc(groups, func(a, b *summary.Group) int { return cmp.Compare(a.Count, b.Count) })
	at := s.startingLoop(most)
	f := s.newFinding(at, cpuShare(share), slices.Concat(groups, []*summary.Group{most.Parent}))
	if f == nil {
		return nil
	}
	f.When = s.whenStarting(groups)
	f.Summary = fmt.Sprintf("%s starts %s goroutines a second that run for %s each, and starting and scheduling them takes %s of the CPU.",
		name(at), units.About(s.perSecond(work.Count)), units.Duration(work.Quantile(0.5)), units.Percent(share))
	f.observe("%s started and ended; 9 in 10 ran for under %s.", units.Plural(work.Count, "goroutine"), units.Duration(work.Quantile(0.9)))
	f.relate("go statement", caller(most.Creation))
	f.Fix = fmt.Sprintf("At %s, give each goroutine a range of items, enough for 100 µs of work or more, or do the work inline. For a loop over items, kit's par.For sizes the ranges by itself.", position(at))
	return f
}
