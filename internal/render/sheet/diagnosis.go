package sheet

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/figure"
	"github.com/schedscope/schedscope/internal/report"
)

// Verdict is a diagnosis in a word or two.
func Verdict(d *report.Diagnosis) string {
	switch d.Verdict {
	case report.Healthy:
		return "Healthy"
	case report.Inconclusive:
		return "Inconclusive"
	}
	return figure.Of(len(d.Findings), "finding")
}

// VetVerdict is "2 findings in 14 packages".
func VetVerdict(v *report.Vet) string {
	found := "No findings"
	if len(v.Findings) > 0 {
		found = figure.Of(len(v.Findings), "finding")
	}
	if len(v.Fixed) > 0 {
		found += " left"
	}
	return found + " in " + figure.Of(v.Packages, "package")
}

// Fact is a figure and the words that follow it.
type Fact struct{ Figure, Label string }

// Facts words the totals that are known.
func Facts(t report.Totals) (facts []Fact) {
	add := func(known bool, value, label string) {
		if known {
			facts = append(facts, Fact{value, label})
		}
	}
	count := func(n int, noun string) {
		value, label, _ := strings.Cut(figure.Of(n, noun), " ")
		add(n > 0, value, label)
	}
	add(t.Seconds > 0 && t.Samples == 0, figure.Seconds(t.Seconds), "traced")
	add(t.Seconds > 0 && t.Samples > 0, figure.Seconds(t.Seconds), "logged")
	count(t.Samples, "sample")
	if t.BusyProcs != nil {
		add(true, fmt.Sprintf("%.1f of %d", *t.BusyProcs, t.GOMAXPROCS), "Ps busy")
	} else {
		count(t.GOMAXPROCS, "P")
	}
	add(t.CPULimit > 0, figure.About(t.CPULimit), "cores allowed")
	count(t.Goroutines, "goroutine")
	if t.Switches != nil {
		add(true, figure.Count(*t.Switches), "switches")
	}
	count(t.Threads, "thread")
	return facts
}

// Inputs lists the recordings of a diagnosis that has several.
func Inputs(d *report.Diagnosis) (tables []Table) {
	if len(d.Inputs) == 0 {
		return nil
	}
	table := Table{Title: "recording", Columns: []string{"length", "verdict", "findings"}}
	for _, input := range d.Inputs {
		table.Rows = append(table.Rows, Row{Name: input.Target, Figures: []string{
			figure.Seconds(input.Totals.Seconds), string(input.Verdict), strings.Join(input.Findings, ", "),
		}})
	}
	return []Table{table}
}

// OffChain returns the related lines that a finding's chain does not show.
func OffChain(f report.Finding) []report.Related {
	return slices.DeleteFunc(slices.Clone(f.Related), func(r report.Related) bool {
		return slices.ContainsFunc(f.Chain, func(link report.Link) bool { return link.Location == r.Location })
	})
}

// PackageOrigin says which line of the user's leads to a package.
func PackageOrigin(pkg report.CPUPackage) string {
	var parts []string
	switch {
	case pkg.Caller == nil:
	case pkg.Own:
		parts = append(parts, "your code, most of all "+Position(*pkg.Caller))
	default:
		parts = append(parts, "from "+Position(*pkg.Caller))
	}
	if pkg.Through != "" {
		parts = append(parts, "through "+pkg.Through)
	}
	return strings.Join(parts, ", ")
}

// Slashed reads a path from any system, since a trace may come from another.
func Slashed(file string) string { return strings.ReplaceAll(file, `\`, "/") }

// Within returns a file's path from root, if it is there.
func Within(root, file string) (string, bool) {
	if root == "" {
		return Slashed(file), false
	}
	return strings.CutPrefix(Slashed(file), strings.TrimSuffix(Slashed(root), "/")+"/")
}

// Position is "db.go:42", or "" for an unknown place.
func Position(at report.Location) string {
	if at.File == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", path.Base(Slashed(at.File)), at.Line)
}

// ShortPath is "store/db.go:42", or "" for an unknown place.
func ShortPath(at report.Location) string {
	if at.File == "" {
		return ""
	}
	return path.Join(path.Base(path.Dir(Slashed(at.File))), Position(at))
}

// PathFrom is the path from root and the line, or ShortPath for a file that is elsewhere.
func PathFrom(root string, at report.Location) string {
	if file, ok := Within(root, at.File); ok {
		return fmt.Sprintf("%s:%d", file, at.Line)
	}
	return ShortPath(at)
}

// Function is "store.(*DB).Put".
func Function(at report.Location) string { return cmp.Or(figure.Function(at.Function), "unknown code") }

// Whereabouts is "db.go:42 (store.(*DB).Put)".
func Whereabouts(at report.Location) string {
	if at.File == "" {
		return Function(at)
	}
	return Position(at) + " (" + Function(at) + ")"
}
