package rules

import (
	"fmt"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

var gcPressure = &rule{
	Kind: report.Kind{
		Name:    "gc-pressure",
		Problem: "Allocation, collection and assists cost throughput or tail latency.",
		Detection: "The collector takes a quarter of the CPU, or half together with allocation; or it runs 50 times a second on a sixth of the CPU, or on 400 MB a second for each busy P; " +
			"or goroutines that answer the outside world are stalled to assist it. " +
			"The cost is the share of the CPU in allocating and collecting, or the p99 of the assists. The finding points at the line that allocates most.",
		NotReported: "The ordinary allocation of a busy program, and collection on Ps that had nothing else to do.",
		Fix:         "Allocate less at that line: reuse a buffer, size a slice once, keep values out of the heap. A higher GOGC trades memory for fewer collections.",
		Before:      "for _, page := range pages {\n\tbuf := make([]byte, 0, 64<<10)\n\tsend(render(buf, page))\n}",
		After:       "buf := make([]byte, 0, 64<<10)\nfor _, page := range pages {\n\tsend(render(buf[:0], page))\n}",
	},
	find: findGCPressure,
}

const (
	// A busy program's ordinary garbage takes up to about a sixth of its CPU.
	ordinaryCollecting = 0.17
	heavyCollecting    = 0.25
	// Half of the CPU in allocating and collecting together is worth a look, however it is divided.
	heavyTogether = 0.5
	// At this many cycles a second, and this many bytes for each busy P, a program is slowed by more than the samples show.
	franticCycles = 50
	franticBytes  = 400e6
	// One or two cycles are the heap growing to its size.
	leastCycles = 3
	// A line with less of the allocation than this is not worth changing by itself.
	mainAllocator = 0.35
	// What to try in place of the default of 100.
	roomierGOGC = "400"
)

func findGCPressure(s *study) []*finding {
	gc := s.Run.GC
	if gc.Cycles < leastCycles || s.cpu.idle {
		return nil
	}
	collecting, allocating := s.cpu.spent.on(summary.Collecting).share(), s.cpu.spent.on(summary.Allocating).share()
	rate := float64(gc.Allocated) / s.Run.Duration.Seconds()
	frantic := s.perSecond(gc.Cycles) >= franticCycles*s.servedOnCores() && (rate >= franticBytes*s.workingProcs() || collecting >= ordinaryCollecting)
	var assists summary.Histogram
	for group := range s.inAHurry() {
		assists.Merge(group.Assists)
	}
	var share, tail float64
	if collecting >= heavyCollecting || collecting+allocating >= heavyTogether || frantic {
		share = collecting + allocating
	}
	// An assist ends with its cycle, so the collector can't be blamed for one far longer than a cycle's work.
	cycle := time.Duration(collecting * s.served() * float64(s.Run.Busy) / float64(gc.Cycles))
	if stall := time.Duration(cutoff(report.P99Seconds).Low * float64(time.Second)); assists.Above(stall) >= leastWaits/2 && 2*cycle >= stall {
		tail = assists.Quantile(0.99).Seconds()
	}
	lines, groups := s.allocatingLines()
	at := lines.top()
	f := s.newFinding(at, worst(cpuShare(share), report.Cost{Metric: report.P99Seconds, Value: tail}), groups)
	if f == nil {
		return nil
	}
	f.When = s.rate("collections and assists", mergeSeries(gc.Triggers, func(trigger summary.Sample) summary.TimeSeries { return trigger.When }))
	f.Summary = fmt.Sprintf("The program allocates %s a second, and allocating and collecting it takes %s.", units.Bytes(rate), f.Cost)
	if f.Cost.Metric == report.P99Seconds {
		f.Summary = fmt.Sprintf("The program allocates %s a second, and goroutines that should answer quickly are made to help the collector for %s.", units.Bytes(rate), f.Cost)
	}
	f.observe("The collector ran %s times a second, took %s of the CPU, and stopped the world for %s of the run.",
		units.About(s.perSecond(gc.Cycles)), units.Percent(collecting), units.Percent(s.ofRun(gc.Paused)))
	f.Fix = "GOGC=" + roomierGOGC + " collects less often, for up to 2.5 times the heap."
	f.Try = map[string]string{"GOGC": roomierGOGC}
	if at.File != "" {
		f.observe("About %s of the allocation is from this line.", units.Percent(lines.share(at)))
		if lines.share(at) >= mainAllocator {
			f.Fix = fmt.Sprintf("Allocate less at %s: reuse its buffers or objects, or size them once. With no change to the code, %s", position(at), f.Fix)
		} else {
			f.Fix = "The allocation is spread over many lines, so a change to any one will gain little. Start with the setting: " + f.Fix
		}
	}
	for _, line := range lines.ranked() {
		if lines.share(line) >= dominantShare {
			f.relate("also allocates", line)
		}
	}
	return []*finding{f}
}

// allocatingLines weighs two views evenly: CPU samples favour many small
// objects, and the stacks that set off the collector favour large ones.
func (s *study) allocatingLines() (lines tally[summary.Frame], groups []*summary.Group) {
	var triggers spending
	for _, trigger := range s.Run.GC.Triggers {
		triggers = append(triggers, spend{trigger, float64(trigger.Count)})
	}
	var byGroup tally[*summary.Group]
	for _, view := range []spending{s.cpu.spent.on(summary.Allocating), triggers} {
		byLine, total := s.lines(view), view.share()
		for _, line := range byLine.keys {
			lines.add(line, byLine.share(line))
		}
		for _, one := range view {
			byGroup.add(one.Group, one.share/total)
		}
	}
	return lines, []*summary.Group{byGroup.top()}
}
