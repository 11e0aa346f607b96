package text

import (
	"io"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
)

// Tune writes the recommendation, what it wins and gives up, and the sweep behind it.
func Tune(w io.Writer, t *report.Tune) error {
	var p page
	style := strong
	if t.Recommended != nil {
		style = good
	}
	p.paragraph("", style, t.Summary)
	for _, sentence := range table.Confirmation(t) {
		p.paragraph(indent, plain, sentence)
	}
	p.tables(table.Tune(t))
	p.paragraph("", faint, table.TuneMethod(t))
	p.notes(t.Notes)
	return p.writeTo(w)
}
