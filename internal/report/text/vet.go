package text

import (
	"fmt"
	"io"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
)

// Vet writes each finding, what was fixed, and what could not be checked.
func Vet(w io.Writer, v *report.Vet) error {
	var p page
	fixable := 0
	for _, f := range v.Findings {
		p.vetFinding(f)
		p.line()
		if f.Change != nil {
			fixable++
		}
	}
	for _, f := range v.Fixed {
		p.line(paint(good, "Fixed "), paint(accent, place(f)), " ", paint(strong, f.Kind),
			paint(plain, ". "+f.Change.Summary))
	}
	for _, problem := range v.Errors {
		p.line(paint(bad, "Not checked: "), paint(plain, strings.Join(strings.Fields(problem), " ")))
	}
	p.notes(v.Notes)

	style, hint := good, ""
	if len(v.Findings) > 0 || len(v.Errors) > 0 {
		style = strong
	}
	if len(v.Errors) > 0 {
		style = warning
	}
	if fixable > 0 && len(v.Notes) == 0 {
		hint = fmt.Sprintf(" `schedscope vet --fix` fixes %d.", fixable)
	}
	p.line(paint(style, table.VetVerdict(v)+"."), paint(plain, hint))
	return p.writeTo(w)
}

func (p *page) vetFinding(f report.VetFinding) {
	label := func(text string) styled { return indent + paint(strong, text).padded(7) }
	p.line(paint(accent, place(f)), " ", paint(severityStyles[f.Severity], f.Kind))
	p.paragraph(indent, plain, f.Summary)
	p.source(f.Location)
	var related []string
	for _, r := range f.Related {
		related = append(related, r.Role+" at "+table.Position(r.Location))
	}
	if len(related) > 0 {
		p.paragraph(label("Lines"), plain, strings.Join(related, ", "))
	}
	p.paragraph(label("Fix"), plain, f.Fix)
	if f.Change != nil {
		p.paragraph(label("--fix"), plain, f.Change.Summary)
	}
}

// place is "store/db.go:42:3:", which terminals and editors can open from the working directory.
func place(f report.VetFinding) string {
	file := table.FromWorkingDir().File(f.Location.File)
	return fmt.Sprintf("%s:%d:%d:", file, f.Region.Line, max(f.Region.Column, 1))
}
