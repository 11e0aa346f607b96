package sarif

import (
	"io"
	"path"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
)

// Diagnosis has a result for each finding, and a rule for each kind. An ignored finding is a suppressed result.
func Diagnosis(w io.Writer, d *report.Diagnosis, kinds []report.Kind) error {
	r := newRun("diagnose", d.Root, d.Health != report.Inconclusive)
	for _, kind := range kinds {
		r.addRule(kind.Name, kind.Problem, kind.Detection, kind.Fix)
	}
	for i, f := range slices.Concat(d.Findings, d.Ignored) {
		text := append([]string{f.Summary}, f.Evidence...)
		if text = append(text, "Fix: "+f.Fix); f.Verified != nil {
			text = append(text, "Tried "+table.SettingSummary(f.Verified))
		}
		found := r.result(f.ID, f.Kind, f.Severity, strings.Join(text, "\n"), place(d, f), f.Related)
		if found.Suppressions = []suppression{}; i >= len(d.Findings) {
			found.Suppressions = []suppression{{"external"}}
		}
		r.Results = append(r.Results, found)
	}
	r.notify("note", d.Notes)
	return r.writeTo(w)
}

// place gives a finding with no line of its own the start of what was diagnosed, such as
// the scheduler log. Code scanning refuses a whole upload for one result with no location.
func place(d *report.Diagnosis, f report.Finding) report.Location {
	if f.Location.File != "" {
		return f.Location
	}
	target := d.Target
	if i := slices.IndexFunc(d.Inputs, func(input report.Input) bool { return slices.Contains(input.Findings, f.ID) }); i >= 0 {
		target = d.Inputs[i].Target
	}
	return report.Location{File: path.Clean(target), Line: 1}
}
