package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// Headline is a diagnosis in a few words.
func Headline(d *report.Diagnosis) string {
	switch d.Health {
	case report.HasFindings:
		return units.Plural(len(d.Findings), "finding")
	case report.Inconclusive:
		return "Inconclusive"
	}
	var exceptions []string
	if len(d.Findings) > 0 {
		exceptions = append(exceptions, units.Plural(len(d.Findings), "minor finding"))
	}
	if len(d.Ignored) > 0 {
		exceptions = append(exceptions, units.Plural(len(d.Ignored), "ignored finding"))
	}
	if len(exceptions) == 0 {
		return "No problem found"
	}
	return "No problem found, apart from " + strings.Join(exceptions, " and ")
}

// Recorded is a sentence on the recording's length and use of the cores, or "" if its length is unknown.
func Recorded(d *report.Diagnosis) string {
	t := d.Totals
	switch {
	case t.Samples > 0:
		text := "Read " + units.Plural(t.Samples, "scheduler record")
		if t.Seconds > 0 {
			text += " over " + units.Seconds(t.Seconds)
		}
		if t.GOMAXPROCS > 0 {
			text += fmt.Sprintf(", with GOMAXPROCS=%d", t.GOMAXPROCS)
		}
		return text + "."
	case t.Seconds <= 0 && t.Dumped > 0:
		return Dumped(d)
	case t.Seconds <= 0:
		return ""
	}
	text := "Traced " + units.Seconds(t.Seconds)
	if used, count, known := coresUsed(d); known {
		text += ", using " + used + " of " + count
	}
	return text + "."
}

// coresUsed returns "0.8" and "2 cores". A diagnosis with no budget of cores knows only of Ps.
func coresUsed(d *report.Diagnosis) (used, count string, known bool) {
	word := func(mean float64) string {
		if mean < 0.05 {
			return "under 0.1"
		}
		return fmt.Sprintf("%.1f", mean)
	}
	switch {
	case d.Cores != nil:
		return word(d.Cores.Used), units.Plural(d.Cores.Count, "core"), true
	case d.Totals.BusyProcs != nil:
		return word(*d.Totals.BusyProcs), units.Plural(d.Totals.GOMAXPROCS, "core") + " (Ps)", true
	}
	return "", "", false
}

// Caveat is the sentence that follows the headline when the run may not show the program's real work, or "".
func Caveat(d *report.Diagnosis) string {
	if d.Caveat == "" {
		return ""
	}
	return "This may not show the program's real work: " + d.Caveat + "."
}

// Fact is a figure and the words that follow it.
type Fact struct{ Figure, Label string }

// Facts words the totals that are known.
func Facts(d *report.Diagnosis) (facts []Fact) {
	t := d.Totals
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
	if used, cores, known := coresUsed(d); known {
		number, noun, _ := strings.Cut(cores, " ")
		add(true, used+" of "+number, noun+" used")
	} else {
		add(t.GOMAXPROCS > 0, units.Count(t.GOMAXPROCS), "GOMAXPROCS")
	}
	add(t.CPULimit > 0, units.About(t.CPULimit), "cores allowed")
	count(t.Goroutines, "goroutine")
	add(t.Dumped > 0, units.Count(t.Dumped), "goroutines in dumps")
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
			inputLength(input.Totals), InputVerdict(input), InputFindings(input),
		}})
	}
	return []Table{table}
}

// InputVerdict is the verdict on one of several recordings.
func InputVerdict(input report.Input) string {
	switch {
	case input.Health != report.Healthy:
		return string(input.Health)
	case len(input.Ignored) > 0:
		return "only ignored"
	}
	return "none found"
}

// InputFindings lists the findings of one of several recordings, and then those that were ignored.
func InputFindings(input report.Input) string {
	ids := slices.Clone(input.Findings)
	for _, id := range input.Ignored {
		ids = append(ids, id+" (ignored)")
	}
	return strings.Join(ids, ", ")
}

// IgnoredIDs names the findings that the user set aside.
func IgnoredIDs(d *report.Diagnosis) (ids []string) {
	for _, f := range d.Ignored {
		ids = append(ids, f.ID)
	}
	return ids
}

// PackageOrigin says which line of the user's leads to a package.
func (paths Paths) PackageOrigin(pkg report.CPUPackage) string {
	var parts []string
	switch {
	case pkg.Caller == nil:
	case pkg.Own:
		parts = append(parts, "your code, most of all "+paths.Brief(*pkg.Caller))
	default:
		parts = append(parts, "from "+paths.Brief(*pkg.Caller))
	}
	if pkg.Through != "" {
		parts = append(parts, "through "+pkg.Through)
	}
	return strings.Join(parts, ", ")
}
