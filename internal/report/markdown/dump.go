package markdown

import (
	"fmt"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
)

// dump lists the groups of goroutines, each with the numbers of those that it waits for.
func (p *page) dump(d *report.Dump) {
	p.block("**Goroutines:** " + escape(table.RoleCounts(d)) + ".")
	if d.Reason != "" {
		p.block("**Dumped on:** " + escape(d.Reason))
	}
	groups, rest := table.NotableGroups(d)
	lines := []string{"| group | role | count | where | what they do |", "| --: | --- | --: | --- | --- |"}
	for _, g := range groups {
		cells := []string{
			fmt.Sprint("#", g.ID),
			string(g.Role),
			table.GroupCount(g),
			table.Describe(g.Location),
			table.GroupDoes(g),
		}
		lines = append(lines, "| "+strings.Join(escapeAll(cells), " | ")+" |")
	}
	if len(groups) > 0 {
		p.block(strings.Join(lines, "\n"))
	}
	if rest != "" {
		p.block(escape(rest))
	}
}
