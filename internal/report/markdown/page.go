// Package markdown renders documents as GitHub's Markdown, for a pull request or a ticket.
package markdown

import (
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
	"github.com/schedscope/schedscope/internal/report/units"
)

const barWidth = 12

var (
	markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|~&#$!]")
	// A mention, a reference, an emoji or a bare link is found after escapes are
	// read, so only a character of no width in the middle keeps it as text.
	linkStart = regexp.MustCompile(`(@|#|www|:)([\w./])`)
)

// escape keeps a document's string as text.
func escape(text string) string {
	return linkStart.ReplaceAllString(markup.ReplaceAllString(units.Printable(text), `\$0`), "$1&#8203;$2")
}

type page struct{ blocks []string }

// block adds Markdown, in which the document's strings are already escaped.
func (p *page) block(markdown string) { p.blocks = append(p.blocks, markdown) }

func (p *page) notes(notes []string) {
	for _, note := range notes {
		p.block("**Note:** " + escape(note))
	}
}

func (p *page) tables(tables []table.Table) {
	for _, table := range tables {
		p.table(table)
	}
}

func (p *page) table(t table.Table) {
	hasBars := slices.ContainsFunc(t.Rows, func(row table.Row) bool { return row.Bar > 0 })
	hasVerdicts := slices.ContainsFunc(t.Rows, func(row table.Row) bool { return row.Verdict != "" })
	lastHeading := "verdict"
	if !hasVerdicts {
		lastHeading = ""
	}
	hasDetails := slices.ContainsFunc(t.Rows, func(row table.Row) bool { return len(row.Details) > 0 })
	line := func(name string, figures []string, bar, verdict string) string {
		cells := append([]string{name}, figures...)
		if hasBars {
			cells = append(cells, bar)
		}
		if hasVerdicts || hasDetails {
			cells = append(cells, verdict)
		}
		return "| " + strings.Join(cells, " | ") + " |"
	}
	lines := []string{
		line(escape(t.Title), escapeAll(t.Columns), "", lastHeading),
		line("---", slices.Repeat([]string{"--:"}, len(t.Columns)), "---", "---"),
	}
	for _, row := range t.Rows {
		lines = append(lines,
			line(escape(row.Name), escapeAll(row.Figures), units.Bar(row.Bar, barWidth), verdictCell(row)))
	}
	p.block(strings.Join(lines, "\n"))
}

func verdictCell(row table.Row) string {
	cell := escape(string(row.Verdict))
	if row.Verdict == report.Better || row.Verdict == report.Worse {
		cell = "**" + cell + "**"
	}
	if row.RunsNeeded > 0 {
		cell += ": about " + units.Plural(row.RunsNeeded, "run") + " needed"
	}
	if len(row.Details) > 0 {
		cell += ": " + escape(strings.Join(row.Details, "; "))
	}
	return strings.TrimPrefix(cell, ": ")
}

func escapeAll(texts []string) (escaped []string) {
	for _, text := range texts {
		escaped = append(escaped, escape(text))
	}
	return escaped
}

func (p *page) writeTo(w io.Writer) error {
	_, err := io.WriteString(w, strings.Join(p.blocks, "\n\n")+"\n")
	return err
}
