package sheet

import (
	"github.com/schedscope/schedscope/internal/figure"
	"github.com/schedscope/schedscope/internal/report"
)

// VetVerdict is "2 findings in 14 packages".
func VetVerdict(v *report.Vet) string {
	found := "No findings"
	if len(v.Findings) > 0 {
		found = figure.Of(len(v.Findings), "finding")
	}
	if len(v.Fixed) > 0 {
		found += " left"
	}
	return found + " in " + figure.Of(v.Packages, "package")
}
