package text

import (
	"fmt"

	"charm.land/lipgloss/v2"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
)

var roleStyles = map[report.Role]lipgloss.Style{report.RootRole: bad, report.VictimRole: warning, report.IdleRole: faint}

// dump lists the groups of goroutines, each with the numbers of those that it waits for.
func (p *page) dump(d *report.Dump) {
	p.line()
	p.paragraph(paint(strong, "Goroutines: "), plain, table.RoleCounts(d)+".")
	if d.Reason != "" {
		p.paragraph(paint(strong, "Dumped on: "), plain, d.Reason)
	}
	groups, rest := table.NotableGroups(d)
	var numberWidth, countWidth int
	for _, g := range groups {
		numberWidth = max(numberWidth, len(fmt.Sprint("#", g.ID)))
		countWidth = max(countWidth, paint(plain, table.GroupCount(g)).width())
	}
	for _, g := range groups {
		count := paint(strong, table.GroupCount(g))
		lead := indent + paint(faint, fmt.Sprint("#", g.ID)).padded(numberWidth+1) +
			paint(
				roleStyles[g.Role],
				string(g.Role),
			).padded(len(report.WaitingRole)+1) +
			spaces(countWidth-count.width()) + count + "  "
		p.paragraph(lead, plain, p.paths().Describe(g.Location)+": "+table.GroupDoes(g))
	}
	if rest != "" {
		p.paragraph(indent, faint, rest)
	}
}
