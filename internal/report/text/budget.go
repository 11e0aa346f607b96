package text

import (
	"fmt"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
	"github.com/schedscope/schedscope/internal/report/units"
)

// These limits keep a report short.
const (
	maxParts     = 5
	maxEndpoints = 15
)

func (p *page) time(t *report.Time, rows int) {
	title, scope := table.TimeTitle(t)
	p.line()
	p.paragraph(paint(strong, title+" "), faint, "("+scope+")")
	p.parts(t.Parts, rows)
}

// parts draws a bar for each large part. A place that does not fit beside its activity goes under it.
func (p *page) parts(parts []report.Part, rows int) {
	const barWidth = 10
	paths := p.paths()
	for _, part := range table.Largest(parts, rows) {
		lead := paint(plain, fmt.Sprintf("  %4s ", units.Percent(part.Share)))
		lead += paint(accent, units.Bar(part.Share, barWidth)).padded(barWidth + 1)
		activity, where := table.Activity(part), paths.Where(part)
		if line := lead + paint(plain, activity) + "  " + paint(accent, where); line.width() <= columns {
			p.line(line)
			continue
		}
		p.paragraph(lead, plain, activity)
		p.clauses(spaces(lead.width()+2), paths.WhereClauses(part))
	}
}

// clauses writes a list that is broken only at its commas.
func (p *page) clauses(margin styled, clauses []string) {
	var row styled
	for i, clause := range clauses {
		if i < len(clauses)-1 {
			clause += ","
		}
		next := paint(accent, clause)
		if row != "" && (margin+row+next).width() > columns {
			p.line(margin, row)
			row = ""
		}
		row += next + " "
	}
	if row != "" {
		p.line(margin, row)
	}
}

func (p *page) requests(list table.RequestList) {
	if len(list.Rows) == 0 {
		return
	}
	p.line()
	p.table(list.Table)
	if len(list.Caveats) > 0 {
		p.paragraph("", faint, strings.Join(list.Caveats, " "))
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
