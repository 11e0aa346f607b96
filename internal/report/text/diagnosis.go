package text

import (
	"io"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
)

var healthStyles = map[report.Health]lipgloss.Style{
	report.Healthy: good, report.Inconclusive: warning, report.HasFindings: strong,
}

// Diagnosis writes the verdict, where the time went, the findings, the details, and what was and was not checked.
func Diagnosis(w io.Writer, d *report.Diagnosis) error {
	var p page
	p.verdict(d)
	if d.Health == report.Inconclusive { // the notes say why
		p.notes(d.Notes)
	}
	rows := p.overviewRows(d)
	above, below := p.paths().RequestLists(d, rows, maxEndpoints)
	p.overview(d, above, rows)
	if len(d.Inputs) > 0 {
		p.several(d)
	} else {
		for i, finding := range d.Findings {
			p.line()
			p.finding(i+1, finding)
		}
	}
	if table.HasGain(d.Findings) {
		p.line()
		p.line(paint(faint, table.GainsAreEstimates))
	}
	p.details(d, below)

	var foot page
	foot.list("Ruled out: ", d.Fine)
	if len(d.Fine) > 0 { // if nothing could be checked, the verdict has said so
		foot.list("Not checked: ", d.Unchecked)
	}
	foot.list("Ignored: ", table.IgnoredIDs(d))
	if d.Health != report.Inconclusive {
		foot.notes(d.Notes)
	}
	if foot.text.Len() > 0 {
		p.line()
		p.text.WriteString(foot.text.String())
	}
	return p.writeTo(w)
}

func (p *page) verdict(d *report.Diagnosis) {
	headline := paint(healthStyles[d.Health], table.Headline(d)+".")
	recorded := paint(plain, table.Recorded(d))
	if headline.width()+1+recorded.width() <= columns {
		p.line(headline, " ", recorded)
	} else {
		p.line(headline)
		p.line(recorded)
	}
	if d.Caveat != "" {
		p.paragraph("", warning, table.Caveat(d))
	}
}

// overviewRows is the most rows that the overview's lists can have, with the first finding's Fix on the first screen.
func (p *page) overviewRows(d *report.Diagnosis) int {
	const fewestRows = 2
	if len(d.Findings) == 0 {
		return maxParts
	}
	for rows := maxParts; rows > fewestRows; rows-- {
		var trial page
		above, _ := p.paths().RequestLists(d, rows, maxEndpoints)
		trial.overview(d, above, rows)
		trial.line()
		trial.answer(1, d.Findings[0])
		if p.height()+trial.height() <= screenLines {
			return rows
		}
	}
	return fewestRows
}

// overview comes before the findings: the flagged request, the endpoints or the time budget, and the cores.
func (p *page) overview(d *report.Diagnosis, requests table.RequestList, rows int) {
	if d.Flagged != nil {
		p.line()
		p.paragraph("", strong, table.FlaggedTitle(d.Flagged))
		p.parts(d.Flagged.Parts, rows)
	}
	if table.RequestsLead(d) {
		p.requests(requests)
	} else if d.Time != nil {
		p.time(d.Time, rows)
	}
	if d.Cores != nil {
		p.paragraph(paint(strong, "Cores: "), plain, table.CoreUse(d.Cores)+".")
	}
}

// details come after the findings: what the overview left out, and the CPU or the scheduler's log.
func (p *page) details(d *report.Diagnosis, requests table.RequestList) {
	p.requests(requests)
	if table.RequestsLead(d) && d.Time != nil {
		p.time(d.Time, maxParts)
	}
	p.spans(d)
	if d.Dump != nil {
		p.dump(d.Dump)
	}
	switch {
	case d.Totals.Samples > 0:
		p.line()
		p.sparklines(d)
	case !table.CPUMatters(d):
	case d.CPU != nil:
		p.cpu(d.CPU, d.Cores == nil)
	case len(d.Groups) > 0 && d.Time == nil:
		p.line()
		p.running(d.Groups)
	}
}

func (p *page) list(label string, items []string) {
	if len(items) > 0 {
		p.paragraph(paint(strong, label), plain, strings.Join(items, ", ")+".")
	}
}
