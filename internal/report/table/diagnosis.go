package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// Headline is a diagnosis in a word or two.
func Headline(d *report.Diagnosis) string {
	switch d.Health {
	case report.Healthy:
		return "Healthy"
	case report.Inconclusive:
		return "Inconclusive"
	}
	return units.Plural(len(d.Findings), "finding")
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
		value, label, _ := strings.Cut(units.Plural(n, noun), " ")
		add(n > 0, value, label)
	}
	add(t.Seconds > 0 && t.Samples == 0, units.Seconds(t.Seconds), "traced")
	add(t.Seconds > 0 && t.Samples > 0, units.Seconds(t.Seconds), "logged")
	count(t.Samples, "record")
	if t.BusyProcs != nil {
		add(true, fmt.Sprintf("%.1f of %d", *t.BusyProcs, t.GOMAXPROCS), "Ps busy")
	} else {
		count(t.GOMAXPROCS, "P")
	}
	add(t.CPULimit > 0, units.About(t.CPULimit), "cores allowed")
	count(t.Goroutines, "goroutine")
	if t.Switches != nil {
		add(true, units.Count(*t.Switches), "switches")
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
			units.Seconds(input.Totals.Seconds), string(input.Health), strings.Join(input.Findings, ", "),
		}})
	}
	return []Table{table}
}

// IgnoredIDs names the findings that the user set aside.
func IgnoredIDs(d *report.Diagnosis) (ids []string) {
	for _, f := range d.Ignored {
		ids = append(ids, f.ID)
	}
	return ids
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
