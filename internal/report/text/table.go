package text

import (
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
	"github.com/schedscope/schedscope/internal/report/units"
)

const (
	tableBarWidth = 10
	// minNameWidth may push a table past the page, which is better than two lines for every row.
	minNameWidth = 24
)

var verdictStyles = map[report.Verdict]lipgloss.Style{report.Better: good, report.Worse: bad, report.Unsure: warning}

// table gives a name that does not fit a line of its own.
func (p *page) table(t table.Table) {
	widths := make([]int, len(t.Columns))
	for i, heading := range t.Columns {
		widths[i] = paint(plain, heading).width()
	}
	barWidth, verdictWidth := 0, 0
	for _, row := range t.Rows {
		for i, cell := range row.Figures {
			widths[i] = max(widths[i], paint(plain, cell).width())
		}
		if row.Bar > 0 {
			barWidth = tableBarWidth + 1
		}
		verdictWidth = max(verdictWidth, verdictCell(row).width()+2)
	}
	figures := func(style lipgloss.Style, cells []string) (line styled) {
		for i, cell := range cells {
			text := paint(style, cell)
			line += spaces(2+widths[i]-text.width()) + text
		}
		return line
	}
	room := max(columns-figures(plain, t.Columns).width()-barWidth-verdictWidth, minNameWidth)
	nameWidth := min(paint(plain, t.Title).width(), room)
	for _, row := range t.Rows {
		if width := paint(plain, row.Name).width(); width <= room {
			nameWidth = max(nameWidth, width)
		}
	}
	named := func(name styled) styled {
		if name.width() > nameWidth {
			p.line(name)
			name = ""
		}
		return name.padded(nameWidth)
	}

	p.line(named(paint(strong, t.Title)), figures(faint, t.Columns))
	for _, row := range t.Rows {
		line := named(paint(plain, row.Name)) + figures(plain, row.Figures) + "  "
		if barWidth > 0 {
			line += paint(accent, units.Bar(row.Bar, tableBarWidth)).padded(barWidth)
		}
		p.line(line, verdictCell(row))
		if len(row.Details) > 0 {
			p.paragraph("  ↳ ", plain, strings.Join(row.Details, "; "))
		}
	}
}

func verdictCell(row table.Row) styled {
	cell := paint(verdictStyles[row.Verdict], string(row.Verdict))
	if row.RunsNeeded > 0 {
		cell += paint(faint, " ~"+units.Count(row.RunsNeeded))
	}
	return cell
}

// tables ends with an empty line, and then the key to its shorthand if it used any.
func (p *page) tables(tables []table.Table) {
	unsure := false
	for _, t := range tables {
		p.line()
		p.table(t)
		unsure = unsure || slices.ContainsFunc(t.Rows, func(row table.Row) bool { return row.RunsNeeded > 0 })
	}
	p.line()
	if unsure {
		p.line(paint(faint, "unsure ~N: about N runs of each are needed to decide."))
	}
}
