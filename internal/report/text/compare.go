package text

import (
	"io"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
)

// Comparison writes the count of each verdict, and then the results.
func Comparison(w io.Writer, c *report.Comparison) error {
	var p page
	style := strong
	if c.Has(report.Worse) {
		style = bad
	}
	p.line(paint(style, table.Tally(c)+"."))
	p.line(paint(faint, "old: "), paint(plain, c.Old))
	p.line(paint(faint, "new: "), paint(plain, c.New))
	if len(c.Setting) > 0 {
		p.line(paint(faint, "both with: "), paint(plain, c.Setting.String()))
	}
	p.tables(table.Comparison(c))
	if c.Method != nil {
		p.paragraph("", faint, table.Method(*c.Method))
	}
	if c.Inconclusive != "" {
		p.paragraph(paint(warning, "Inconclusive: "), plain, c.Inconclusive)
	}
	p.notes(c.Notes)
	return p.writeTo(w)
}
