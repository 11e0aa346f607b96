package markdown

import (
	"io"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
)

// Vet writes each finding, what was fixed, and what could not be checked.
func Vet(w io.Writer, v *report.Vet) error {
	var p page
	p.block("### " + table.VetVerdict(v))
	for _, problem := range v.Errors {
		p.block("**Not checked:** " + escape(strings.Join(strings.Fields(problem), " ")))
	}
	for _, f := range v.Findings {
		p.block("#### " + escape(f.Kind+" ("+string(f.Severity)+")"))
		p.summary(v.Root, f.Location, f.Summary)
		var list bullets
		list.add("Fix", f.Fix)
		if f.Change != nil {
			list.add("With --fix", f.Change.Summary)
		}
		list.related(f.Related)
		list.code("ID", f.ID)
		p.block(strings.Join(list, "\n"))
	}
	for _, f := range v.Fixed {
		p.block("**Fixed** " + code(table.PathFrom(v.Root, f.Location)) + ": " + escape(f.Kind+". "+f.Change.Summary))
	}
	p.notes(v.Notes)
	return p.writeTo(w)
}
