package text

import (
	"fmt"
	"io"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
)

// Fix writes each change with its evidence, what is left, and last the patch.
func Fix(w io.Writer, f *report.Fix) error {
	var p page
	style := strong
	if len(f.Proved()) > 0 {
		style = good
	}
	p.paragraph("", style, f.Summary)
	if gains := table.Gains(f); len(gains) > 1 { // a single one follows at once
		for _, gain := range gains {
			p.paragraph(" - ", plain, gain)
		}
	}
	for i, attempt := range table.ProvedFirst(f) {
		p.attempt(i+1, attempt)
	}
	for _, left := range f.Remaining {
		p.line()
		p.line(paint(strong, "Left: "), paint(severityStyles[left.Severity], strings.ToUpper(string(left.Severity))), "  ",
			paint(strong, left.Kind), "  ", paint(accent, p.paths().Full(left.Location)))
		p.entries(table.UnfixedEntries(left))
	}
	if f.Patch != "" {
		p.line()
		p.diff(f.Patch)
	}
	if steps := table.FixNextSteps(f); len(steps) > 0 {
		p.line()
		for _, step := range steps {
			p.paragraph("", strong, step)
		}
		p.paragraph("", faint, table.FixMethod(f))
	}
	p.notes(f.Notes)
	return p.writeTo(w)
}

func (p *page) attempt(number int, a report.Attempt) {
	style := warning
	if a.Outcome == report.Proved {
		style = good
	}
	p.line()
	p.paragraph(paint(plain, fmt.Sprintf("%d. ", number))+paint(style, strings.ToUpper(table.Outcome(a)))+"  ", strong,
		a.Summary)
	if a.Location.File != "" {
		p.line(indent, paint(strong, "At").padded(entryLabelWidth), paint(accent, p.paths().Full(a.Location)))
	}
	p.entries(table.AttemptEntries(a))
	if curve := table.Curve(a); len(curve.Rows) > 0 {
		var inner page
		inner.table(curve)
		p.line()
		for line := range strings.Lines(inner.text.String()) {
			p.line(indent, styled(strings.TrimSuffix(line, "\n")))
		}
	}
}

const entryLabelWidth = len("Unchecked ")

func (p *page) entries(entries []table.Entry) {
	for _, entry := range entries {
		label := entry.Label
		for _, line := range entry.Lines {
			p.paragraph(indent+paint(strong, label).padded(entryLabelWidth), plain, line)
			label = ""
		}
	}
}

// diff keeps tabs and trailing spaces, so that what is copied from a terminal still applies.
func (p *page) diff(patch string) {
	for _, line := range table.DiffLines(patch) {
		style := plain
		if line.Added {
			style = plain.Foreground(lipgloss.Green)
		} else if line.Removed {
			style = plain.Foreground(lipgloss.Red)
		}
		p.text.WriteString(style.TabWidth(lipgloss.NoTabConversion).Render(line.Text) + "\n")
	}
}
