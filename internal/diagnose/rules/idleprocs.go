package rules

import (
	"fmt"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

var idleProcs = &rule{
	Kind: report.Kind{
		Name:    "idle-procs",
		Problem: "A scheduler log shows Ps that sit idle.",
		Detection: "Half of the Ps or more idle on average, or they idle between bursts of long queues. " +
			"The cost is the mean share of Ps that idled. " +
			"It is always low, because a log can't tell a program that is held up from one that has nothing to do.",
		NotReported: "Execution traces, in which the other kinds say why Ps idle.",
		Fix:         "Get a trace: " + getATrace,
	},
	checkLog: findIdleProcs,
}

const (
	mostlyIdle = 0.5
	// Bursts and lulls each have to be this share of the records to be a pattern.
	minBursts = 0.05
)

func findIdleProcs(s *logAnalysis) []*finding {
	idle, known := s.idleShare()
	lulls := s.shareOfRecords(func(r summary.Record) bool { return 2*r.IdleProcs >= s.procs })
	bursts := s.shareOfRecords(s.isCrowded)
	bursty := lulls >= minBursts && bursts >= minBursts
	f := counted(nil, wallShare(idle))
	if f == nil || !known || idle < mostlyIdle && !bursty {
		return nil
	}
	f.atMost(report.Low)
	f.Summary = fmt.Sprintf("On average %.1f of %s are idle. If the program had work to do, something held it up: "+
		"a lock, a serial stage or the network.",
		idle*float64(s.procs), units.Plural(s.procs, "P"))
	if bursty {
		f.Summary = fmt.Sprintf("Ps idle between bursts in which up to %s queue for them: on average %.1f of %d are idle.",
			units.Plural(slices.Max(s.values(queued)), "goroutine"), idle*float64(s.procs), s.procs)
	}
	f.observe("Half of the Ps or more are idle in %s of the records, and queues are long in %s.",
		units.Percent(lulls), units.Percent(bursts))
	f.Fix = "A log can't say why. For the trace that can, " + getATrace
	return []*finding{f}
}
