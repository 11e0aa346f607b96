package markdown

import (
	"strings"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
	"github.com/schedscope/schedscope/internal/report/units"
)

// These limits keep a comment on a pull request short.
const (
	maxParts      = 8
	maxEndpoints  = 20
	maxSpanTables = 3
)

func (p *page) time(d *report.Diagnosis) {
	title, scope := table.TimeTitle(d.Time)
	p.parts(d, title+" ("+scope+")", d.Time.Parts)
}

func (p *page) parts(d *report.Diagnosis, title string, parts []report.Part) {
	paths := table.Paths{Dir: d.Root}
	t := table.Table{Title: title, Columns: []string{"share"}}
	for _, part := range table.Largest(parts, maxParts) {
		row := table.Row{Name: table.Activity(part), Figures: []string{units.Percent(part.Share)}, Bar: part.Share}
		if where := paths.Where(part); where != "" {
			row.Details = []string{where}
		}
		t.Rows = append(t.Rows, row)
	}
	p.table(t)
}

func (p *page) requests(list table.RequestList) {
	if len(list.Rows) == 0 {
		return
	}
	p.table(list.Table)
	if len(list.Caveats) > 0 {
		p.block(escape(strings.Join(list.Caveats, " ")))
	}
}

func (p *page) spans(d *report.Diagnosis) {
	for _, endpoint := range table.ShownEndpoints(d, maxSpanTables) {
		if len(endpoint.Spans) > 0 {
			p.table(table.Spans(endpoint))
		}
	}
}
