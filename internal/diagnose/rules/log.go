package rules

import (
	"fmt"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

const (
	// Fewer records are a few moments, and no pattern.
	minRecords = 3
	// A queue is long with this many goroutines for each P.
	longQueue = 4
	maxPoints = 240

	getATrace = "run `schedscope diagnose` on the program's package, or on its URL if it serves net/http/pprof."
)

// logAnalysis is a scheduler log, for the few rules that can use one.
type logAnalysis struct {
	summary.Log
	limit *summary.Limit
	procs int
}

// ApplyToLog draws what conclusions a log allows. They are never enough to call a program healthy.
func ApplyToLog(log summary.Log, limit *summary.Limit) Outcome {
	s := &logAnalysis{Log: log, limit: limit, procs: log.Procs()}
	out := Outcome{Timeline: s.timeline(), Notes: s.observations()}
	var findings []*finding
	for _, r := range all {
		if r.needsLimit && limit == nil {
			continue
		}
		var found []*finding
		if r.checkLog != nil && len(log.Records) >= minRecords && s.procs > 0 {
			found = slices.DeleteFunc(r.checkLog(s), func(f *finding) bool { return f == nil })
		}
		for _, f := range found {
			f.Kind = r.Name
		}
		findings = append(findings, found...)
		if len(found) == 0 && (r.check != nil || r.claim != nil) {
			out.Unchecked = append(out.Unchecked, r.Name)
		}
	}
	slices.Sort(out.Unchecked)
	out.Findings = rank(findings, false)
	return out
}

// values lists what is known of one quantity.
func (s *logAnalysis) values(of func(summary.Record) int) (known []int) {
	for _, record := range s.Records {
		if value := of(record); value != summary.Unknown {
			known = append(known, value)
		}
	}
	return known
}

// idleShare is the mean share of Ps that idled. It is not ok if no record says.
func (s *logAnalysis) idleShare() (share float64, ok bool) {
	idle := s.values(func(r summary.Record) int { return r.IdleProcs })
	return min(tally.Ratio(mean(idle), float64(s.procs)), 1), len(idle) > 0
}

// shareOfRecords is the share of them for which something holds.
func (s *logAnalysis) shareOfRecords(holds func(summary.Record) bool) float64 {
	count := 0
	for _, record := range s.Records {
		if holds(record) {
			count++
		}
	}
	return tally.Ratio(count, len(s.Records))
}

func (s *logAnalysis) isCrowded(r summary.Record) bool { return queued(r) >= longQueue*max(s.procs, 1) }

func queued(r summary.Record) int { return max(r.Global, 0) + max(r.Local, 0) }

func difference(a, b int) int {
	if a == summary.Unknown || b == summary.Unknown {
		return summary.Unknown
	}
	return max(a-b, 0)
}

func mean(values []int) float64 {
	sum := 0
	for _, value := range values {
		sum += value
	}
	return tally.Ratio(sum, len(values))
}

// observations are what a log shows but can't put a cost on.
func (s *logAnalysis) observations() (notes []string) {
	if crowded := s.shareOfRecords(s.isCrowded); crowded >= 0.5 {
		notes = append(notes, fmt.Sprintf("Run queues are long in %s of the records, with up to %s waiting. "+
			"That is normal for a batch job, and costs latency in a server.", units.Percent(crowded),
			units.Plural(slices.Max(s.values(queued)), "goroutine")))
	}
	counts := s.values(func(r summary.Record) int { return r.Goroutines })
	if n := len(counts); n >= minRecords && slices.IsSorted(counts) &&
		float64(counts[n-1]-counts[n/2]) >= cutoff(report.Goroutines).Medium {
		notes = append(notes, fmt.Sprintf("Goroutines grew from %s to %s and never fell, as they do in a leak.",
			units.Count(counts[0]), units.Count(counts[n-1])))
	}
	if s.Processes > 1 {
		notes = append(notes, fmt.Sprintf("The records come from about %d processes, as under `go run` or after a "+
			"restart. Only the %s of the one that seems to be the program were judged.", s.Processes,
			units.Plural(len(s.Records), "record")))
	}
	return append(notes, "A scheduler log is a few glances at the queues. "+
		"It names no line, and can't show that a program is healthy. For that, "+getATrace)
}

func (s *logAnalysis) timeline() (timeline []report.Series) {
	highest := func(values []int) float64 { return float64(slices.Max(values)) }
	for _, series := range []struct {
		name    string
		of      func(summary.Record) int
		combine func([]int) float64
	}{
		{report.IdleProcsSeries, func(r summary.Record) int { return r.IdleProcs }, mean},
		{report.GlobalQueueSeries, func(r summary.Record) int { return r.Global }, highest},
		{report.LocalQueuesSeries, func(r summary.Record) int { return r.Local }, highest},
		{report.ThreadsSeries, func(r summary.Record) int { return r.Threads }, highest},
		{report.GoroutinesSeries, func(r summary.Record) int { return r.Goroutines }, highest},
	} {
		line := report.Series{Name: series.name, Seconds: []float64{}}
		for part := range slices.Chunk(s.Records, (len(s.Records)+maxPoints-1)/maxPoints) {
			if known := (&logAnalysis{Log: summary.Log{Records: part}}).values(series.of); len(known) > 0 {
				line.Values = append(line.Values, series.combine(known))
				if start := s.Records[0].At; start != summary.Unknown {
					line.Seconds = append(line.Seconds, (part[0].At - start).Seconds())
				}
			}
		}
		if len(line.Values) > 0 {
			timeline = append(timeline, line)
		}
	}
	return timeline
}
