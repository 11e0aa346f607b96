package markdown

import (
	"io"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
)

// Comparison writes the count of each verdict, and then the results.
func Comparison(w io.Writer, c *report.Comparison) error {
	var p page
	p.block("### " + escape(table.Tally(c)))
	sides := "Old: " + escape(c.Old) + ". New: " + escape(c.New) + "."
	if len(c.Setting) > 0 {
		sides += " Both with " + escape(c.Setting.String()) + "."
	}
	p.block(sides)
	if c.Inconclusive != "" {
		p.block("**Inconclusive:** " + escape(c.Inconclusive))
	}
	p.tables(table.Comparison(c))
	if c.Method != nil {
		p.block(escape(table.Method(*c.Method)))
	}
	p.notes(c.Notes)
	return p.writeTo(w)
}
