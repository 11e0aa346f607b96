package text

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/schedscope/schedscope/internal/figure"
	"github.com/schedscope/schedscope/internal/render/sheet"
	"github.com/schedscope/schedscope/internal/report"
)

const indent styled = "   "

var severityStyles = map[report.Severity]lipgloss.Style{report.High: bad, report.Medium: warning, report.Low: strong}

func (p *page) finding(number int, f report.Finding) {
	head := paint(plain, fmt.Sprintf("%d. ", number)) + paint(severityStyles[f.Severity], strings.ToUpper(string(f.Severity))) + "  " + paint(strong, f.Kind) + "  "
	cost := paint(strong, f.Cost.String())
	head += paint(accent, keepEnd(shortPath(f.Location), columns-head.width()-cost.width()-2))
	p.line(head.padded(columns-cost.width()), cost)
	p.paragraph(indent, plain, f.Summary)
	if f.Location.Source != "" {
		p.clipped(indent + paint(faint, fmt.Sprintf("%5d │ ", f.Location.Line)) + paint(accent, f.Location.Source))
	}
	label := func(text string, row int) styled {
		if row > 0 {
			text = ""
		}
		return indent + paint(strong, text).padded(7)
	}
	for i, link := range f.Chain {
		lead := label("Chain", i)
		if i > 0 {
			lead += "→ "
		}
		p.paragraph(lead, plain, whereabouts(link.Location)+" "+link.Does)
	}
	for i, evidence := range f.Evidence {
		p.paragraph(label("Seen", i), plain, evidence)
	}
	rest := slices.DeleteFunc(slices.Clone(f.Related), func(r report.Related) bool {
		return slices.ContainsFunc(f.Chain, func(link report.Link) bool { return link.Location == r.Location })
	})
	for i, related := range rest {
		p.paragraph(label("Lines", i), plain, related.Role+" "+whereabouts(related.Location))
	}
	p.paragraph(label("Fix", 0), plain, f.Fix)
	if f.Verified != nil {
		p.paragraph(label("Tried", 0), outcomeStyles[f.Verified.Verdict], sheet.Experiment(f.Verified))
		for _, cost := range f.Verified.Costs {
			p.paragraph(label("", 1), plain, cost)
		}
	} else if len(f.Try) > 0 {
		p.paragraph(label("Try", 0), plain, report.Setting(f.Try).String())
	}
	p.line(label("ID", 0), paint(faint, f.ID))
}

// slashed reads a path from any system, since a trace may come from another.
func slashed(file string) string { return strings.ReplaceAll(file, `\`, "/") }

// position is "db.go:42".
func position(at report.Location) string {
	return fmt.Sprintf("%s:%d", path.Base(slashed(at.File)), at.Line)
}

// shortPath is "store/db.go:42", or "" for an unknown place.
func shortPath(at report.Location) string {
	if at.File == "" {
		return ""
	}
	return path.Join(path.Base(path.Dir(slashed(at.File))), position(at))
}

// whereabouts is "db.go:42 (store.(*DB).Put)".
func whereabouts(at report.Location) string {
	function := cmp.Or(figure.Function(at.Function), "unknown code")
	if at.File == "" {
		return function
	}
	return position(at) + " (" + function + ")"
}

// keepEnd shortens a path from the left.
func keepEnd(text string, width int) string {
	if over := ansi.StringWidth(text) - width; over > 0 {
		return ansi.TruncateLeft(text, over+1, "…")
	}
	return text
}
