package table

import (
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// VetVerdict is "2 findings in 14 packages".
func VetVerdict(v *report.Vet) string {
	found := "No findings"
	if len(v.Findings) > 0 {
		found = units.Plural(len(v.Findings), "finding")
	}
	if len(v.Fixed) > 0 {
		found += " left"
	}
	found += " in " + units.Plural(v.Packages, "package")
	if len(v.Errors) > 0 {
		return "Some packages could not be checked. " + found
	}
	return found
}
