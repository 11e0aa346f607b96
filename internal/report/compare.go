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
