package text

import (
	"fmt"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
)

const indent styled = "   "

var severityStyles = map[report.Severity]lipgloss.Style{report.High: bad, report.Medium: warning, report.Low: strong}

// label heads the first row of a part of a finding, and indents the others.
func label(text string, row int) styled {
	if row > 0 {
		text = ""
	}
	return indent + paint(strong, text).padded(len("Evidence "))
}

// answer writes what is wrong, where, and what to do.
func (p *page) answer(number int, f report.Finding) {
	p.findingHead(number, f)
	p.paragraph(indent, plain, f.Summary)
	p.source(f.Location)
	if len(f.Endpoints) > 0 {
		p.paragraph(label(table.Effect(f), 0), plain, table.Endpoints(f))
	}
	p.paragraph(label("Fix", 0), plain, table.Fix(f))
}

// finding writes the answer, and then the evidence.
func (p *page) finding(number int, f report.Finding) {
	paths := p.paths()
	p.answer(number, f)
	if f.Verified != nil {
		p.paragraph(label("Tried", 0), verdictStyles[f.Verified.Verdict], table.SettingSummary(f.Verified))
		for _, cost := range f.Verified.Costs {
			p.paragraph(label("", 1), plain, cost)
		}
	} else if len(f.Try) > 0 {
		p.paragraph(label("Try", 0), plain, report.Setting(f.Try).String())
	}
	for i, link := range f.Chain {
		lead := label("Chain", i)
		if f.Unlinked() {
			lead = label("Stuck", i)
		} else if i > 0 {
			lead += "→ "
		}
		p.paragraph(lead, plain, paths.Describe(link.Location)+" "+link.Does)
	}
	for i, evidence := range table.Observations(f) {
		p.paragraph(label("Evidence", i), plain, evidence)
	}
	for i, related := range table.OffChain(f) {
		p.paragraph(label("Lines", i), plain, related.Role+" "+paths.Describe(related.Location))
	}
	p.line(label("ID", 0), paint(faint, f.ID))
}

// findingHead never shortens the path, which must open. What does not fit moves to a second line.
func (p *page) findingHead(number int, f report.Finding) {
	head := paint(plain, fmt.Sprintf("%d. ", number))
	head += paint(severityStyles[f.Severity], strings.ToUpper(string(f.Severity))) + "  " + paint(strong, f.Kind) + "  "
	path := paint(accent, p.paths().Full(f.Location))
	worth := paint(strong, table.Worth(f))
	switch {
	case (head+path+worth).width()+2 <= columns:
		p.line((head + path).padded(columns-worth.width()), worth)
	case (head + path).width() <= columns:
		p.line(head, path)
		p.line(indent, worth)
	default:
		p.line(head.padded(columns-worth.width()), worth)
		p.line(indent, path)
	}
}

func (p *page) source(at report.Location) {
	if at.Source != "" {
		p.clipped(indent + paint(faint, fmt.Sprintf("%5d │ ", at.Line)) + paint(accent, at.Source))
	}
}
