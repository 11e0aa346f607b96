package markdown

import (
	"strings"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
	"github.com/schedscope/schedscope/internal/report/units"
)

// summary writes where a finding is, what it is, and its line of source.
func (p *page) summary(root string, at report.Location, summary string) {
	// With a lead-in, the summary can't start a list or an indented block.
	place := "**Summary:** "
	if at.File != "" {
		place = "At " + code(table.PathFrom(root, at)) + ": "
	}
	p.block(place + escape(summary))
	if at.Source != "" {
		fence := "``" + backquotes(at.Source)
		p.block(fence + "go\n" + units.Printable(at.Source) + "\n" + fence)
	}
}

// sentence lists items after a lead-in that is already Markdown.
func (p *page) sentence(lead string, items []string) {
	if len(items) > 0 {
		p.block(lead + escape(strings.Join(items, ", ")) + ".")
	}
}

// code is text that can be copied as it is, which escape's can't always be.
func code(text string) string {
	if fence := backquotes(text); fence != "`" {
		return fence + " " + units.Printable(text) + " " + fence
	}
	return "`" + units.Printable(text) + "`"
}

// backquotes returns a run of them that text does not have.
func backquotes(text string) string {
	run := "`"
	for strings.Contains(text, run) {
		run += "`"
	}
	return run
}

// bullets are the lines of a list.
type bullets []string

func (b *bullets) add(label, text string) {
	if text != "" {
		*b = append(*b, "- **"+label+":** "+escape(text))
	}
}

func (b *bullets) code(label, text string) { *b = append(*b, "- **"+label+":** "+code(text)) }

func (b *bullets) related(all []report.Related) {
	var lines []string
	for _, related := range all {
		lines = append(lines, related.Role+" "+table.Describe(related.Location))
	}
	b.add("Lines", strings.Join(lines, "; "))
}
