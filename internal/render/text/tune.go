package text

import (
	"io"

	"github.com/schedscope/schedscope/internal/render/sheet"
	"github.com/schedscope/schedscope/internal/report"
)

// Tune writes the recommendation, what it wins and gives up, and the sweep behind it.
func Tune(w io.Writer, t *report.Tune) error {
	var p page
	style := strong
	if t.Recommended != nil {
		style = good
	}
	p.paragraph("", style, t.Summary)
	for _, sentence := range sheet.Confirmation(t) {
		p.paragraph(indent, plain, sentence)
	}
	p.tables(sheet.Tune(t))
	p.paragraph("", faint, sheet.TuneMethod(t))
	p.notes(t.Notes)
	return p.writeTo(w)
}
