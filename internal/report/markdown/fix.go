package markdown

import (
	"io"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
)

// Fix writes the patch, each change with its evidence, and what is left.
func Fix(w io.Writer, f *report.Fix) error {
	var p page
	p.block("### Fixing " + escape(f.Target))
	p.block("**" + escape(f.Summary) + "**")
	for _, gain := range table.Gains(f) {
		p.block(escape(gain))
	}
	if f.Patch != "" {
		fence := "``" + backquotes(f.Patch)
		lines := []string{fence + "diff"}
		for _, line := range table.DiffLines(f.Patch) {
			lines = append(lines, line.Text)
		}
		p.block(strings.Join(append(lines, fence), "\n"))
	}
	for _, step := range table.FixNextSteps(f) {
		p.block(escape(step))
	}
	for _, attempt := range table.ProvedFirst(f) {
		p.block("#### " + escape(attempt.Summary+" ("+table.Outcome(attempt)+")"))
		p.entries(f.Root, attempt.Location, table.AttemptEntries(attempt))
		if curve := table.Curve(attempt); len(curve.Rows) > 0 {
			for i, row := range curve.Rows { // with no verdicts, details have no column
				curve.Rows[i].Name = strings.Join(append([]string{row.Name}, row.Details...), ": ")
				curve.Rows[i].Details = nil
			}
			p.table(curve)
		}
	}
	for _, left := range f.Remaining {
		p.block("#### Left: " + escape(left.Kind+" ("+string(left.Severity)+")"))
		p.entries(f.Root, left.Location, table.UnfixedEntries(left))
	}
	if method := table.FixMethod(f); method != "" {
		p.block(escape(method))
	}
	p.notes(f.Notes)
	return p.writeTo(w)
}

func (p *page) entries(root string, at report.Location, entries []table.Entry) {
	var list bullets
	if at.File != "" {
		list.code("At", table.PathFrom(root, at))
	}
	for _, entry := range entries {
		list.add(entry.Label, strings.Join(entry.Lines, "; "))
	}
	p.block(strings.Join(list, "\n"))
}
