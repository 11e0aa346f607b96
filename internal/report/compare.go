package report

import "slices"

// CompareDocument is Header.Document in a Comparison.
const CompareDocument = "compare"

// Comparison is how a new version differs from an old one.
type Comparison struct {
	Header
	Old string `json:"old"`
	New string `json:"new"`
	// Setting is what both sides ran under.
	Setting Setting  `json:"setting,omitempty"`
	Results []Result `json:"results"`
	// Endpoints is set when two diagnoses with requests are compared. It has no verdicts.
	Endpoints []EndpointChange `json:"endpoints,omitempty"`
	// Groups is set when two goroutine dumps are compared. It has no verdicts.
	Groups []GroupChange `json:"groups,omitempty"`
	// Method is left out for two diagnoses, which are one traced run each.
	Method *Method `json:"method,omitempty"`
	// Inconclusive says why the inputs could not have shown a regression.
	Inconclusive string   `json:"inconclusive,omitempty"`
	Notes        []string `json:"notes"`
}

// Has reports whether any result has the verdict.
func (c *Comparison) Has(verdict Verdict) bool {
	return slices.ContainsFunc(c.Results, func(r Result) bool { return r.Verdict == verdict })
}

// FindingStatus says what became of a finding between two diagnoses.
type FindingStatus string

const (
	FindingNew       FindingStatus = "new"
	FindingChanged   FindingStatus = "changed"
	FindingGone      FindingStatus = "gone"
	FindingUnchanged FindingStatus = "unchanged"
)

// FindingChange is one finding as each of two diagnoses has it.
type FindingChange struct {
	Status FindingStatus `json:"status"`
	Old    *Finding      `json:"old,omitempty"`
	New    *Finding      `json:"new,omitempty"`
}

// EndpointChange is one endpoint's latency in each of two traces. A side is nil if it had no such request.
type EndpointChange struct {
	Name string   `json:"name"`
	Old  *Latency `json:"old,omitempty"`
	New  *Latency `json:"new,omitempty"`
}

// Latency has the figures of an Endpoint.
type Latency struct {
	Count      int     `json:"count"`
	P50Seconds float64 `json:"p50_seconds"`
	P99Seconds float64 `json:"p99_seconds,omitempty"`
	Partial    bool    `json:"partial,omitempty"`
}
