package markdown

import (
	"io"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
)

// Tune writes the recommendation, what it wins and gives up, and the sweep behind it.
func Tune(w io.Writer, t *report.Tune) error {
	var p page
	p.block("### Tuning " + escape(t.Target))
	p.block("**" + escape(t.Summary) + "**")
	for _, sentence := range table.Confirmation(t) {
		p.block(escape(sentence))
	}
	p.tables(table.Tune(t))
	p.block(escape(table.TuneMethod(t)))
	p.notes(t.Notes)
	return p.writeTo(w)
}
