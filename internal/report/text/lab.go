package text

import (
	"io"

	"charm.land/lipgloss/v2"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
)

var claimStyles = map[report.ClaimStatus]lipgloss.Style{
	report.ClaimHolds: good, report.ClaimDoesNotHold: bad, report.ClaimInconclusive: warning, report.ClaimSkipped: faint,
}

// Lab writes each experiment, and ends with the verdicts, which are what stays on the screen.
func Lab(w io.Writer, l *report.Lab) error {
	var p page
	p.paragraph("", strong, table.Machine(l.Machine))
	for _, e := range l.Experiments {
		if len(e.Rows) > 0 || len(l.Experiments) == 1 || !l.Interrupted {
			p.labExperiment(e)
		}
	}
	p.line()
	if len(l.Experiments) > 1 {
		const verdictWidth, boundWidth = len(report.ClaimDoesNotHold) + 2, 13
		width := labNameWidth(l.Experiments)
		p.line(spaces(width), paint(faint, "verdict").padded(verdictWidth), paint(faint, "claimed").padded(boundWidth),
			paint(faint, "measured"))
		for _, e := range l.Experiments {
			p.line(paint(plain, e.Name).padded(width), paint(claimStyles[e.Status], string(e.Status)).padded(verdictWidth),
				paint(plain, table.Bound(e.Evidence)).padded(boundWidth), paint(plain, table.Evidence(e.Evidence)))
		}
		p.line()
		p.paragraph("", strong, table.LabTally(l))
	}
	p.paragraph("", faint, table.LabMethod(l))
	p.notes(l.Notes)
	return p.writeTo(w)
}

func (p *page) labExperiment(e report.LabExperiment) {
	label := func(text string) styled { return paint(faint, text).padded(len("Measured  ")) }
	p.line()
	p.line(paint(strong, "── "+e.Name+": "), paint(claimStyles[e.Status], string(e.Status)))
	p.paragraph("", plain, e.Question)
	for _, table := range table.LabTables(e) {
		p.line()
		p.table(table)
	}
	p.line()
	p.paragraph(label("Claim"), plain, e.Claim)
	if e.Evidence != nil {
		p.paragraph(label("Measured"), strong, table.Evidence(e.Evidence))
		if e.Evidence.Quantity != "" {
			p.paragraph(label(""), faint, e.Evidence.Quantity)
		}
	}
	if e.Reason != "" {
		p.paragraph(label("Undecided"), plain, e.Reason)
	}
	lead := label("Also")
	for _, sentence := range table.LabFindings(e) {
		p.paragraph(lead, plain, sentence)
		lead = label("")
	}
	p.paragraph(label("Advice"), plain, e.Advice)
}

// LabList writes each experiment's question and claim.
func LabList(w io.Writer, l *report.Lab) error {
	var p page
	width := labNameWidth(l.Experiments)
	for _, e := range l.Experiments {
		p.paragraph(paint(strong, e.Name).padded(width), plain, e.Question)
		p.paragraph(spaces(width), faint, "Claim: "+e.Claim)
	}
	return p.writeTo(w)
}

func labNameWidth(experiments []report.LabExperiment) (width int) {
	for _, e := range experiments {
		width = max(width, paint(plain, e.Name).width()+2)
	}
	return width
}
