package text

import (
	"fmt"
	"slices"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
	"github.com/schedscope/schedscope/internal/report/units"
)

// several gives each recording a line, and shows in full the findings that recur.
func (p *page) several(d *report.Diagnosis) {
	const maxNameWidth = 30
	width := 0
	for _, input := range d.Inputs {
		width = max(width, min(paint(plain, input.Target).width(), maxNameWidth))
	}
	p.line()
	for _, input := range d.Inputs {
		name := paint(plain, units.KeepEnd(input.Target, width)).padded(width + 2)
		verdict := paint(plain, table.InputVerdict(input)).padded(len(report.Inconclusive) + 2)
		p.clipped(name + verdict + paint(accent, table.InputFindings(input)))
	}
	recurring := slices.DeleteFunc(slices.Clone(d.Findings), func(f report.Finding) bool { return f.SeenIn < 2 })
	for i, finding := range recurring {
		p.line()
		p.line(paint(strong, fmt.Sprintf("In %d of %d recordings, at its worst:", finding.SeenIn, len(d.Inputs))))
		p.finding(i+1, finding)
	}
	if len(recurring) < len(d.Findings) {
		p.line()
		p.line(paint(faint, "For a finding that is in only one recording, diagnose that one by itself."))
	}
}
