package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// partialMark follows the name of an endpoint that has only some of its requests.
const partialMark = " *"

// RequestsLead reports whether the endpoints come before the findings, in place of the time budget.
// They also do if the report is about requests and its budget is not, as when main only paces a load.
func RequestsLead(d *report.Diagnosis) bool {
	if len(d.Requests) == 0 {
		return false
	}
	slowsRequests := len(d.Findings) > 0 && len(d.Findings[0].Endpoints) > 0
	return d.Time == nil || d.Time.Subject == report.RequestsSubject || d.Flagged != nil || slowsRequests
}

// ShownEndpoints keeps at most limit of the endpoints, in their order. Those that a finding names are kept first.
func ShownEndpoints(d *report.Diagnosis, limit int) (shown []report.Endpoint) {
	kept := map[string]bool{}
	keep := func(name string) {
		if len(kept) < limit && slices.ContainsFunc(d.Requests, func(e report.Endpoint) bool { return e.Name == name }) {
			kept[name] = true
		}
	}
	for _, f := range d.Findings {
		for _, name := range f.Endpoints {
			keep(name)
		}
	}
	for _, e := range d.Requests {
		keep(e.Name)
	}
	for _, e := range d.Requests {
		if kept[e.Name] && len(shown) < limit {
			shown = append(shown, e)
		}
	}
	return shown
}

// Requests has the count and latency of each endpoint, and what its slow requests spend their time on.
func (paths Paths) Requests(endpoints []report.Endpoint) Table {
	table := Table{Title: "Requests (time in the server)", Columns: []string{"count", "p50", "p99", "max"}}
	for _, e := range endpoints {
		row := Row{
			Name:    endpointName(e.Name, e.Partial),
			Figures: []string{units.Count(e.Count), latency(e.P50Seconds), latency(e.P99Seconds), latency(e.MaxSeconds)},
		}
		if cause := paths.Cause(e); cause != "" {
			row.Details = []string{cause}
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

func endpointName(name string, partial bool) string {
	if partial {
		return name + partialMark
	}
	return name
}

func latency(seconds float64) string {
	if seconds == 0 {
		return "-"
	}
	return units.Seconds(seconds)
}

// Cause names the largest part of what an endpoint's slow requests spend beyond the typical ones.
// If they are alike, it names the largest part of the typical ones.
func (paths Paths) Cause(e report.Endpoint) string {
	parts, whole := Largest(e.Excess, 1), "the slow ones' extra time"
	if len(parts) == 0 {
		parts, whole = Largest(e.Typical, 1), "a typical one"
	}
	if len(parts) == 0 {
		return ""
	}
	part := parts[0]
	if part.HeldBy == e.Name {
		part.HeldBy = "another of them"
	}
	return units.Percent(part.Share) + " of " + whole + ": " + paths.Spent(part)
}

// RequestCaveats says what a table of the shown endpoints leaves out, and explains its marks.
func RequestCaveats(d *report.Diagnosis, shown []report.Endpoint) (sentences []string) {
	if n := len(d.Requests) - len(shown); n > 0 {
		sentences = append(sentences, "The JSON has "+units.Plural(n, "more endpoint")+".")
	}
	if slices.ContainsFunc(shown, func(e report.Endpoint) bool { return e.Partial }) {
		sentences = append(sentences, "* Only the requests that blocked or were sampled in this handler, not all of them.")
	}
	if slices.ContainsFunc(shown, func(e report.Endpoint) bool { return e.P99Seconds == 0 }) {
		sentences = append(sentences, fmt.Sprintf("A p99 takes %d requests.", report.MinRequestsForP99))
	}
	var apart []string
	add := func(n int, noun, rest string) {
		if n > 0 {
			apart = append(apart, units.Plural(n, noun)+rest)
		}
	}
	add(d.SetApart.Streams, "stream", "")
	add(d.SetApart.Hijacked, "hijacked connection", "")
	add(d.SetApart.Cut, "request", " cut by the trace's start or end")
	if len(apart) > 0 {
		sentences = append(sentences, "Not counted: "+strings.Join(apart, ", ")+".")
	}
	return sentences
}

// Spans has the mean length of each span of an endpoint, and the scheduler's view of it.
func Spans(e report.Endpoint) Table {
	const maxDepth, maxStates = 8, 3
	table := Table{Title: "Spans in " + e.Name, Columns: []string{"count", "mean"}}
	for _, span := range e.Spans {
		row := Row{
			Name:    strings.Repeat("· ", min(max(span.Depth, 0), maxDepth)) + span.Name,
			Figures: []string{units.Count(span.Count), latency(span.MeanSeconds)},
		}
		var states []string
		for _, part := range Largest(ByState(span.Parts), maxStates) {
			states = append(states, units.Percent(part.Share)+" "+Activity(part))
		}
		if len(states) > 0 {
			row.Details = []string{strings.Join(states, ", ")}
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

// ByState sums the parts of each state, the largest first.
func ByState(parts []report.Part) (sums []report.Part) {
	for _, part := range parts {
		i := slices.IndexFunc(sums, func(sum report.Part) bool { return sum.State == part.State })
		if i < 0 {
			i = len(sums)
			sums = append(sums, report.Part{State: part.State})
		}
		sums[i].Share += part.Share
	}
	slices.SortStableFunc(sums, func(a, b report.Part) int { return cmp.Compare(b.Share, a.Share) })
	return sums
}

// FlaggedTitle heads the request for which a snapshot was saved.
func FlaggedTitle(r *report.FlaggedRequest) string {
	return "The slow request: " + r.Name + " took " + units.Seconds(r.Seconds)
}

// Endpoints lists the endpoints that a finding slows.
func Endpoints(f report.Finding) string {
	const limit = 5
	if more := len(f.Endpoints) - limit; more > 1 {
		return strings.Join(f.Endpoints[:limit], ", ") + ", and " + units.Count(more) + " more"
	}
	return strings.Join(f.Endpoints, ", ")
}
