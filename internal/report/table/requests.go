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

// anotherOfThem is a holder that serves the same endpoint as the request that waits.
const anotherOfThem = "another of them"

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

// LeadingEndpoints is the most endpoints that come before a finding.
const LeadingEndpoints = 5

// RequestList is a table of endpoints: their count and latency, and what their slow requests spend their time on.
type RequestList struct {
	Table
	Endpoints []report.Endpoint
	// Caveats explain the table's marks, and say what it leaves out.
	Caveats []string
}

// RequestLists divides at most limit endpoints between a list above the findings, which has at most leading of them
// if there is a finding, and one below. Either may be empty.
func (paths Paths) RequestLists(d *report.Diagnosis, leading, limit int) (above, below RequestList) {
	shown := ShownEndpoints(d, limit)
	switch {
	case !RequestsLead(d):
		leading = 0
	case len(d.Findings) == 0:
		leading = limit
	}
	first := ShownEndpoints(d, leading)
	rest := slices.DeleteFunc(slices.Clone(shown), func(e report.Endpoint) bool {
		return slices.ContainsFunc(first, func(other report.Endpoint) bool { return other.Name == e.Name })
	})
	above, below = paths.requestList(first), paths.requestList(rest)
	if len(first) > 0 && len(rest) > 0 {
		below.Title = "Other requests"
		below.Caveats = slices.DeleteFunc(below.Caveats, func(text string) bool {
			return slices.Contains(above.Caveats, text)
		})
		above.Caveats = append(above.Caveats, units.Plural(len(rest), "more endpoint")+" below.")
	}
	last := &below
	if len(rest) == 0 {
		last = &above
	}
	last.Caveats = append(last.Caveats, uncounted(d, len(shown))...)
	return above, below
}

func (paths Paths) requestList(endpoints []report.Endpoint) RequestList {
	list := RequestList{Endpoints: endpoints}
	list.Table = Table{Title: "Requests (time in the server)", Columns: []string{"count", "p50", "p99", "max"}}
	for i, e := range endpoints {
		row := Row{
			Name:    endpointName(e.Name, e.Partial),
			Figures: []string{units.Count(e.Count), latency(e.P50Seconds), latency(e.P99Seconds), latency(e.MaxSeconds)},
		}
		if part, whole, found := mainCause(e); found {
			spent := paths.Spent(part)
			if i > 0 && sameCause(endpoints[i-1], part) {
				spent = "as above"
			}
			row.Details = []string{units.Percent(part.Share) + " of " + whole + ": " + spent}
		}
		list.Rows = append(list.Rows, row)
	}
	if slices.ContainsFunc(endpoints, func(e report.Endpoint) bool { return e.Partial }) {
		list.Caveats = append(list.Caveats, "* Only its requests that blocked or were sampled, so its figures run high.")
	}
	if slices.ContainsFunc(endpoints, func(e report.Endpoint) bool { return e.P99Seconds == 0 }) {
		list.Caveats = append(list.Caveats, fmt.Sprintf("A p99 takes %d requests.", report.MinRequestsForP99))
	}
	return list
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

// mainCause is the largest part of what an endpoint's slow requests spend beyond the typical ones.
// If they are alike, it is the largest part of the typical ones. Whole says which.
func mainCause(e report.Endpoint) (part report.Part, whole string, found bool) {
	parts, whole := Largest(e.Excess, 1), "the slow ones' extra time"
	if len(parts) == 0 {
		parts, whole = Largest(e.Typical, 1), "a typical one"
	}
	if len(parts) == 0 {
		return report.Part{}, "", false
	}
	part = parts[0]
	if part.HeldBy == e.Name {
		part.HeldBy = anotherOfThem
	}
	return part, whole, true
}

// sameCause reports whether an endpoint's main cause is the same wait, behind the same holder, as a part.
func sameCause(e report.Endpoint, part report.Part) bool {
	theirs, _, _ := mainCause(e)
	behindAnother := part.HeldBy != "" && part.HeldBy != anotherOfThem
	return behindAnother && Activity(theirs) == Activity(part) &&
		theirs.Location != nil && part.Location != nil && *theirs.Location == *part.Location
}

// uncounted says which requests are in no table, if so many endpoints are shown.
func uncounted(d *report.Diagnosis, shown int) (sentences []string) {
	if n := len(d.Requests) - shown; n > 0 {
		sentences = append(sentences, "The JSON has "+units.Plural(n, "more endpoint")+".")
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

// Effect says what a finding does to its endpoints.
func Effect(f report.Finding) string {
	if f.Kind == "deadlock" {
		return "Blocks"
	}
	return "Slows"
}

// Endpoints lists the endpoints that a finding slows.
func Endpoints(f report.Finding) string {
	const limit = 5
	if more := len(f.Endpoints) - limit; more > 1 {
		return strings.Join(f.Endpoints[:limit], ", ") + ", and " + units.Count(more) + " more"
	}
	return strings.Join(f.Endpoints, ", ")
}
