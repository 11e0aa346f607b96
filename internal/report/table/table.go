// Package table words documents as tables and sentences, so that every
// output says the same. Its strings are plain, and not yet safe for any medium.
package table

import (
	"fmt"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

const unknown = "?"

// Table has a column of names, columns of figures, and then a bar and a verdict where its rows have them.
type Table struct {
	Title   string // heads the names
	Columns []string
	Rows    []Row
}

// Row is one line of a Table.
type Row struct {
	Name       string
	Figures    []string
	Bar        float64 // from 0 to 1
	Verdict    report.Verdict
	RunsNeeded int
	Details    []string
}

// Method says how verdicts were reached.
func Method(m report.Method) string {
	test := "Mann-Whitney test"
	if m.Stat == report.Welch {
		test = "Welch's t-test"
	} else if m.Paired {
		test = "Signed-rank test"
	}
	if m.Comparisons == 0 {
		return "Medians of " + units.Plural(m.Rounds, "round") + "."
	}
	if m.Rounds > 0 {
		test += " on " + units.Plural(m.Rounds, "interleaved round")
	}
	var corrections []string
	if m.Comparisons > 1 {
		corrections = append(corrections, units.Plural(m.Comparisons, "comparison"))
	}
	if m.Threshold < 0.999*m.Alpha/float64(m.Comparisons) {
		corrections = append(corrections, "interim checks")
	}
	threshold := fmt.Sprintf("p ≤ %.2g", m.Threshold)
	if len(corrections) > 0 {
		threshold += fmt.Sprintf(" (%g, corrected for %s)", m.Alpha, strings.Join(corrections, " and "))
	}
	return fmt.Sprintf("%s. A change counts at %s and from %.6g%%.", test, threshold, 100*m.MinChange)
}

// center is the figure that the method's test is about.
func center(sample report.Sample, method report.Method) (name string, value float64) {
	if method.Stat == report.Welch {
		return "mean", sample.Mean
	}
	return "median", sample.Median
}

func measured(sample report.Sample, unit string, method report.Method) string {
	_, value := center(sample, method)
	return units.Measured(value, unit)
}

// noInterval stands in for the interval of a judgement that has none.
func noInterval(j report.Judgement) string {
	if j.Change != nil && j.Verdict == report.Unsure {
		return "too few runs"
	}
	return "-"
}
