package text

import (
	"fmt"
	"io"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
	"github.com/schedscope/schedscope/internal/report/units"
)

var verdictStyles = map[report.Health]lipgloss.Style{report.Healthy: good, report.Inconclusive: warning, report.HasFindings: strong}

// Diagnosis writes the verdict, the findings, where the CPU went, and what was and was not checked.
func Diagnosis(w io.Writer, d *report.Diagnosis) error {
	var p page
	p.verdict(d)
	if len(d.Inputs) > 0 {
		p.several(d)
	} else {
		for i, finding := range d.Findings {
			p.line()
			p.finding(i+1, finding)
		}
	}
	switch {
	case d.Totals.Samples > 0:
		p.line()
		p.sparklines(d)
	case d.CPU != nil:
		p.line()
		p.cpu(d.CPU)
	case len(d.Groups) > 0:
		p.line()
		p.running(d.Groups)
	}
	p.line()
	p.list("Fine: ", d.Fine)
	if len(d.Fine) > 0 { // if nothing could be checked, the verdict has said so
		p.list("Not checked: ", d.Unchecked)
	}
	p.list("Ignored: ", table.IgnoredIDs(d))
	p.notes(d.Notes)
	return p.writeTo(w)
}

func (p *page) verdict(d *report.Diagnosis) {
	p.line(paint(verdictStyles[d.Health], table.Headline(d)+"."))
	switch t := d.Totals; {
	case t.Samples > 0:
		p.paragraph("", plain, "Read "+logTotals(t))
	case t.Seconds > 0:
		p.paragraph("", plain, "Traced "+units.Seconds(t.Seconds)+": "+totals(t))
	}
}

func logTotals(t report.Totals) string {
	text := units.Plural(t.Samples, "scheduler record")
	if t.Seconds > 0 {
		text += " over " + units.Seconds(t.Seconds)
	}
	if t.GOMAXPROCS > 0 {
		text += ", with " + units.Plural(t.GOMAXPROCS, "P")
	}
	return text
}

func totals(t report.Totals) string {
	var parts []string
	if t.BusyProcs != nil {
		parts = append(parts, fmt.Sprintf("%.1f of %s busy", *t.BusyProcs, units.Plural(t.GOMAXPROCS, "P")))
	}
	if t.Goroutines > 0 {
		parts = append(parts, units.Plural(t.Goroutines, "goroutine"))
	}
	if t.Switches != nil {
		parts = append(parts, units.Count(*t.Switches)+" switches")
	}
	return strings.Join(parts, ", ")
}

func (p *page) list(label string, items []string) {
	if len(items) > 0 {
		p.paragraph(paint(strong, label), plain, strings.Join(items, ", ")+".")
	}
}
