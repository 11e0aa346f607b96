// Package text renders documents for a terminal of 80 columns.
package text

import (
	"io"
	"os"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/schedscope/schedscope/internal/report/table"
	"github.com/schedscope/schedscope/internal/report/units"
)

const (
	columns     = 80
	screenLines = 24
)

// Only the terminal's own palette is used, which suits light and dark backgrounds.
var (
	plain   = lipgloss.NewStyle()
	strong  = plain.Bold(true)
	faint   = plain.Faint(true)
	bad     = strong.Foreground(lipgloss.Red)
	warning = strong.Foreground(lipgloss.Yellow)
	good    = strong.Foreground(lipgloss.Green)
	accent  = plain.Foreground(lipgloss.Cyan)
)

// styled is text that is safe to print. A document's strings become one only through paint.
type styled string

func paint(style lipgloss.Style, text string) styled {
	if text == "" { // so that no style keeps trailing spaces from being trimmed
		return ""
	}
	return styled(style.Render(units.Printable(text)))
}

func (s styled) width() int { return ansi.StringWidth(string(s)) }

// padded fills s to a width with spaces.
func (s styled) padded(width int) styled { return s + spaces(width-s.width()) }

func spaces(n int) styled { return styled(strings.Repeat(" ", max(n, 0))) }

// page collects the lines of a report.
type page struct{ text strings.Builder }

// paths are those that open from where the user is.
func (p *page) paths() table.Paths { return table.FromWorkingDir() }

func (p *page) height() int { return strings.Count(p.text.String(), "\n") }

func (p *page) line(parts ...styled) {
	var whole strings.Builder
	for _, part := range parts {
		whole.WriteString(string(part))
	}
	p.text.WriteString(strings.TrimRight(whole.String(), " ") + "\n")
}

// paragraph wraps text after a lead-in, and indents its further lines to match.
// It breaks only at spaces, so that flags, paths and names can be copied whole, and never inside a figure.
func (p *page) paragraph(lead styled, style lipgloss.Style, text string) {
	room, row := columns-lead.width(), ""
	for _, word := range units.Words(units.Printable(text)) {
		if row != "" && ansi.StringWidth(row+" "+word) > room {
			p.line(lead, paint(style, row))
			lead, row = spaces(lead.width()), ""
		}
		row = strings.TrimPrefix(row+" "+word, " ")
	}
	p.line(lead, paint(style, row))
}

func (p *page) notes(notes []string) {
	for _, note := range notes {
		p.paragraph(paint(warning, "Note: "), plain, note)
	}
}

// clipped is one line that loses its end if it is too long.
func (p *page) clipped(line styled) { p.line(styled(ansi.Truncate(string(line), columns, "…"))) }

// writeTo drops the styles unless w is a terminal.
func (p *page) writeTo(w io.Writer) error {
	text := p.text.String()
	if os.Getenv("NO_COLOR") != "" { // lipgloss honours only the values that mean "true"
		text = ansi.Strip(text)
	}
	_, err := lipgloss.Fprint(w, text)
	return err
}
