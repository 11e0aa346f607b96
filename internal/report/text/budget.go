package text

import (
	"fmt"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
	"github.com/schedscope/schedscope/internal/report/units"
)

// These limits keep the first finding on the first screen.
const (
	maxParts     = 5
	maxEndpoints = 5
)

func (p *page) time(t *report.Time) {
	title, scope := table.TimeTitle(t)
	p.line()
	p.paragraph(paint(strong, title+" "), faint, "("+scope+")")
	p.parts(t.Parts)
}

// parts draws a bar for each large part. A place that does not fit beside its activity goes under it.
func (p *page) parts(parts []report.Part) {
	const barWidth = 10
	paths := p.paths()
	for _, part := range table.Largest(parts, maxParts) {
		lead := paint(plain, fmt.Sprintf("  %4s ", units.Percent(part.Share)))
		lead += paint(accent, units.Bar(part.Share, barWidth)).padded(barWidth + 1)
		activity, where := table.Activity(part), paths.Where(part)
		if line := lead + paint(plain, activity) + "  " + paint(accent, where); line.width() <= columns {
			p.line(line)
			continue
		}
		p.paragraph(lead, plain, activity)
		if where != "" {
			p.paragraph(spaces(lead.width()+2), accent, where)
		}
	}
}

func (p *page) requests(d *report.Diagnosis) {
	shown := table.ShownEndpoints(d, maxEndpoints)
	p.line()
	p.table(p.paths().Requests(shown))
	if caveats := table.RequestCaveats(d, shown); len(caveats) > 0 {
		p.paragraph("", faint, strings.Join(caveats, " "))
	}
}

// spans writes the first spans of the endpoints that matter most. The page has all.
func (p *page) spans(d *report.Diagnosis) {
	const maxTables, maxSpans = 2, 8
	for _, endpoint := range table.ShownEndpoints(d, maxTables) {
		spans := table.Spans(endpoint)
		if len(spans.Rows) == 0 {
			continue
		}
		hidden := len(spans.Rows) - maxSpans
		spans.Rows = spans.Rows[:min(len(spans.Rows), maxSpans)]
		p.line()
		p.table(spans)
		if hidden > 0 {
			p.line(paint(faint, "--html and --json have "+units.Plural(hidden, "more span")+"."))
		}
	}
}
