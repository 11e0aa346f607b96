package text

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// several gives each recording a line, and shows in full the findings that recur.
func (p *page) several(d *report.Diagnosis) {
	const mostNameWidth = 30
	width := 0
	for _, input := range d.Inputs {
		width = max(width, min(paint(plain, input.Target).width(), mostNameWidth))
	}
	p.line()
	for _, input := range d.Inputs {
		p.clipped(paint(plain, units.KeepEnd(input.Target, width)).padded(width+2) + paint(plain, string(input.Health)).padded(len(report.Inconclusive)+2) +
			paint(accent, strings.Join(input.Findings, ", ")))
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
