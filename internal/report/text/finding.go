package text

import (
	"fmt"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
	"github.com/schedscope/schedscope/internal/report/units"
)

const indent styled = "   "

var severityStyles = map[report.Severity]lipgloss.Style{report.High: bad, report.Medium: warning, report.Low: strong}

func (p *page) finding(number int, f report.Finding) {
	head := paint(plain, fmt.Sprintf("%d. ", number)) + paint(severityStyles[f.Severity], strings.ToUpper(string(f.Severity))) + "  " + paint(strong, f.Kind) + "  "
	cost := paint(strong, f.Cost.String())
	head += paint(accent, units.KeepEnd(table.ShortPath(f.Location), columns-head.width()-cost.width()-2))
	p.line(head.padded(columns-cost.width()), cost)
	p.paragraph(indent, plain, f.Summary)
	p.source(f.Location)
	label := func(text string, row int) styled {
		if row > 0 {
			text = ""
		}
		return indent + paint(strong, text).padded(7)
	}
	for i, link := range f.Chain {
		lead := label("Chain", i)
		if f.Unlinked() {
			lead = label("Stuck", i)
		} else if i > 0 {
			lead += "→ "
		}
		p.paragraph(lead, plain, table.Describe(link.Location)+" "+link.Does)
	}
	for i, evidence := range f.Evidence {
		p.paragraph(label("Seen", i), plain, evidence)
	}
	for i, related := range table.OffChain(f) {
		p.paragraph(label("Lines", i), plain, related.Role+" "+table.Describe(related.Location))
	}
	p.paragraph(label("Fix", 0), plain, f.Fix)
	if f.Verified != nil {
		p.paragraph(label("Tried", 0), outcomeStyles[f.Verified.Verdict], table.SettingSummary(f.Verified))
		for _, cost := range f.Verified.Costs {
			p.paragraph(label("", 1), plain, cost)
		}
	} else if len(f.Try) > 0 {
		p.paragraph(label("Try", 0), plain, report.Setting(f.Try).String())
	}
	p.line(label("ID", 0), paint(faint, f.ID))
}

func (p *page) source(at report.Location) {
	if at.Source != "" {
		p.clipped(indent + paint(faint, fmt.Sprintf("%5d │ ", at.Line)) + paint(accent, at.Source))
	}
}
