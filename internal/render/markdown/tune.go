package markdown

import (
	"io"

	"github.com/schedscope/schedscope/internal/render/sheet"
	"github.com/schedscope/schedscope/internal/report"
)

// Tune writes the recommendation, what it wins and gives up, and the sweep behind it.
func Tune(w io.Writer, t *report.Tune) error {
	var p page
	p.block("### Tuning " + escape(t.Target))
	p.block("**" + escape(t.Summary) + "**")
	for _, sentence := range sheet.Confirmation(t) {
		p.block(escape(sentence))
	}
	p.tables(sheet.Tune(t))
	p.block(escape(sheet.TuneMethod(t)))
	p.notes(t.Notes)
	return p.writeTo(w)
}
