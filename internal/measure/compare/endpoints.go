package compare

import (
	"slices"

	"github.com/schedscope/schedscope/internal/report"
)

// compareEndpoints sets each endpoint's latency in two traces side by side. It gives no verdict:
// requests in one trace are not independent, and one trace can't show how much runs vary.
func compareEndpoints(document *report.Comparison, before, after *report.Diagnosis) {
	for _, e := range after.Requests {
		document.Endpoints = append(document.Endpoints, report.EndpointChange{Name: e.Name, New: latency(e)})
	}
	for _, e := range before.Requests {
		at := slices.IndexFunc(document.Endpoints, func(c report.EndpointChange) bool { return c.Name == e.Name })
		if at < 0 {
			at = len(document.Endpoints)
			document.Endpoints = append(document.Endpoints, report.EndpointChange{Name: e.Name})
		}
		document.Endpoints[at].Old = latency(e)
	}
	if len(document.Endpoints) == 0 {
		return
	}
	document.Notes = append(document.Notes, "A change of latency between two traces may be noise or a different "+
		"load, so it gets no verdict. To test it, compare the two servers with --load and --metric.")
	partial := func(e report.Endpoint) bool { return e.Partial }
	if slices.ContainsFunc(slices.Concat(before.Requests, after.Requests), partial) {
		document.Notes = append(document.Notes,
			"* marks a handler that has only its requests that blocked or were sampled, so its figures are biased.")
	}
}

func latency(e report.Endpoint) *report.Latency {
	return &report.Latency{Count: e.Count, P50Seconds: e.P50Seconds, P99Seconds: e.P99Seconds, Partial: e.Partial}
}
