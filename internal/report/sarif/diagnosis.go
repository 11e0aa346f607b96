package sarif

import (
	"io"
	"path"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
)

// Diagnosis has a result for each finding, and a rule for each kind.
// It leaves out an ignored finding, since GitHub would open an alert for a suppressed result.
func Diagnosis(w io.Writer, d *report.Diagnosis, kinds []report.Kind) error {
	r := newRun("diagnose", d.Root)
	for _, kind := range kinds {
		r.addRule(kind.Name, kind.Problem, kind.Detection, kind.Fix)
	}
	for _, f := range d.Findings {
		r.Results = append(r.Results, r.result(f.ID, f.Kind, f.Severity, describe(f), place(d, f), f.Related))
	}
	if d.Health == report.Inconclusive {
		r.notify("warning", []string{"The diagnosis is inconclusive, so a problem may have been missed."})
	}
	for _, f := range d.Ignored {
		r.notify("note", []string{"Ignored: " + f.ID})
	}
	r.notify("note", d.Notes)
	return r.writeTo(w)
}

func describe(f report.Finding) string {
	lines := []string{f.Summary}
	if f.Gain != nil {
		lines = append(lines, "Estimated from the trace, a fix "+table.Saving(*f.Gain)+".")
	}
	if len(f.Endpoints) > 0 {
		lines = append(lines, table.Effect(f)+": "+table.Endpoints(f))
	}
	lines = append(lines, f.Evidence...)
	lines = append(lines, "Fix: "+table.Fix(f))
	if f.Verified != nil {
		lines = append(lines, "Tried "+table.SettingSummary(f.Verified))
	}
	return strings.Join(lines, "\n")
}

// place gives a finding with no line of its own the start of what was diagnosed, such as
// the scheduler log. Code scanning refuses a whole upload for one result with no location.
func place(d *report.Diagnosis, f report.Finding) report.Location {
	if f.Location.File != "" {
		return f.Location
	}
	target := d.Target
	hasIt := func(input report.Input) bool { return slices.Contains(input.Findings, f.ID) }
	if i := slices.IndexFunc(d.Inputs, hasIt); i >= 0 {
		target = d.Inputs[i].Target
	}
	return report.Location{File: path.Clean(target), Line: 1}
}
