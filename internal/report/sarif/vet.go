package sarif

import (
	"io"

	"github.com/schedscope/schedscope/internal/report"
)

// Vet has a result for each finding that is left, with the edits that --fix would make.
func Vet(w io.Writer, v *report.Vet) error {
	r := newRun("vet", v.Root)
	for _, pass := range v.Passes {
		r.addRule(pass.Name, pass.Summary, pass.Summary, pass.Help)
	}
	for _, f := range v.Findings {
		found := r.result(f.ID, f.Kind, f.Severity, f.Summary+"\nFix: "+f.Fix, f.Location, f.Related)
		if len(found.Locations) > 0 {
			found.Locations[0].Physical.Region = region(f.Region)
		}
		if f.Change != nil && len(f.Change.Edits) > 0 {
			edits := change{Artifact: r.artifact(f.Location.File)}
			for _, edit := range f.Change.Edits {
				edits.Replacements = append(edits.Replacements, replacement{region(edit.Region), message{edit.Text}})
			}
			found.Fixes = []fix{{plain(f.Change.Summary), [1]change{edits}}}
		}
		r.Results = append(r.Results, found)
	}
	r.notify("error", v.Errors)
	r.notify("note", v.Notes)
	return r.writeTo(w)
}
