package sarif

import (
	"io"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/render/sheet"
	"github.com/schedscope/schedscope/internal/report"
)

// Diagnosis has a result for each finding, and a rule for each kind. An ignored finding is a suppressed result.
func Diagnosis(w io.Writer, d *report.Diagnosis, kinds []report.Kind) error {
	r := newRun("diagnose", d.Root, d.Verdict != report.Inconclusive)
	for _, kind := range kinds {
		r.Tool.Driver.Rules = append(r.Tool.Driver.Rules, rule{kind.Name, message{kind.Fault}, message{kind.Signs + "\n\n" + kind.Repair}})
	}
	for i, f := range slices.Concat(d.Findings, d.Ignored) {
		text := append([]string{f.Summary}, f.Evidence...)
		if text = append(text, "Fix: "+f.Fix); f.Verified != nil {
			text = append(text, "Tried "+sheet.Experiment(f.Verified))
		}
		found := r.result(f.ID, f.Kind, f.Severity, strings.Join(text, "\n"), f.Location, f.Related)
		if i >= len(d.Findings) {
			found.Suppressions = []suppression{{"external"}}
		}
		r.Results = append(r.Results, found)
	}
	r.notify("note", d.Notes)
	return r.writeTo(w)
}
