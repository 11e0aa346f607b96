package markdown

import (
	"io"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
)

// Lab writes a table of the verdicts, and then each experiment that was run.
func Lab(w io.Writer, l *report.Lab) error {
	var p page
	p.block("### Lab: " + escape(table.LabTally(l)))
	p.block(escape(table.Machine(l.Machine)))
	p.notes(l.Notes)
	lines := []string{"| experiment | claim | measured | verdict |", "| --- | --- | --- | --- |"}
	for _, e := range l.Experiments {
		verdict := strings.TrimSuffix(string(e.Status)+": "+e.Reason, ": ")
		lines = append(lines,
			"| "+strings.Join(escapeAll([]string{e.Name, e.Claim, table.Evidence(e.Evidence), verdict}), " | ")+" |")
	}
	p.block(strings.Join(lines, "\n"))
	p.block(escape(table.LabMethod(l)))
	for _, e := range l.Experiments {
		if len(e.Rows) == 0 {
			continue
		}
		p.block("#### " + escape(e.Name+": "+string(e.Status)))
		p.block(escape(e.Question))
		p.tables(table.LabTables(e))
		if sentences := table.LabFindings(e); len(sentences) > 0 {
			p.block(escape(strings.Join(sentences, " ")))
		}
		p.block("**Advice:** " + escape(e.Advice))
	}
	return p.writeTo(w)
}
