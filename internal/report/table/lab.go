package table

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// maxLinearRange is the range beyond which linear bars would leave most rows blank.
const maxLinearRange = 100

// Machine names what the lab ran on.
func Machine(m report.Machine) string {
	quota := "no CPU quota"
	if m.CPULimit > 0 {
		quota = fmt.Sprintf("a quota of %.3g CPUs", m.CPULimit)
	}
	parts := []string{
		m.CPU, units.Plural(m.Cores, "core"), fmt.Sprintf("GOMAXPROCS=%d", m.GOMAXPROCS), quota,
		strings.TrimSpace(m.OS + "/" + m.Arch + " " + m.Kernel), m.Go,
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

// LabTally counts the verdicts: "9 holds, 7 does-not-hold, 1 skipped".
func LabTally(l *report.Lab) string {
	counts := map[report.ClaimStatus]int{}
	for _, e := range l.Experiments {
		counts[e.Status]++
	}
	var parts []string
	for _, verdict := range []report.ClaimStatus{
		report.ClaimHolds, report.ClaimDoesNotHold, report.ClaimInconclusive, report.ClaimSkipped,
	} {
		if counts[verdict] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[verdict], verdict))
		}
	}
	return strings.Join(parts, ", ")
}

// LabMethod says how to read the tables and the verdicts.
func LabMethod(l *report.Lab) string {
	rounds, confidence := 0, ""
	for _, e := range l.Experiments {
		rounds = max(rounds, e.Rounds)
		if e.Evidence != nil {
			confidence = fmt.Sprintf(" A claim is decided when the whole %.4g%% interval of its figure is "+
				"on one side of its bound.", 100*e.Evidence.Confidence)
		}
	}
	had := units.Plural(rounds, "interleaved round")
	if l.Interrupted {
		had = "up to " + had
	}
	return fmt.Sprintf("Medians of %s, each run in a new process; "+
		"± reaches the far end of the 95%% interval.%s It took %s.",
		had, confidence, units.Seconds(l.Seconds))
}

// Evidence words a claim's figure and interval: "412x (380x to 450x)".
func Evidence(e *report.Evidence) string {
	if e == nil {
		return "-"
	}
	text := labFigure(e.Value, e.Unit) + CountedUnit(e.Unit)
	if in := e.Interval; in != nil && in.Low != in.High {
		text += fmt.Sprintf(" (%s to %s)", labFigure(in.Low, e.Unit), labFigure(in.High, e.Unit))
	}
	return text
}

// CountedUnit is " allocs" for a figure that counts things, and "" for one that is written with its unit.
func CountedUnit(unit string) string {
	if slices.Contains([]string{"", "sec", "B", report.RatioUnit, report.ShareUnit}, unit) {
		return ""
	}
	return " " + unit
}

// Bound words what a claim asks of its figure: "≥ 20x".
func Bound(e *report.Evidence) string {
	switch {
	case e != nil && e.AtLeast != nil:
		return "≥ " + labFigure(*e.AtLeast, e.Unit)
	case e != nil && e.AtMost != nil:
		return "≤ " + labFigure(*e.AtMost, e.Unit)
	}
	return "-"
}

// LabFindings are the sentences under an experiment's tables: what was skipped, and its remarks.
func LabFindings(e report.LabExperiment) (sentences []string) {
	var reasons []string
	skipped := map[string][]string{}
	for _, row := range e.Rows {
		if row.Sample != nil {
			continue
		}
		if skipped[row.Skipped] == nil {
			reasons = append(reasons, row.Skipped)
		}
		skipped[row.Skipped] = append(skipped[row.Skipped], row.Name)
	}
	for _, reason := range reasons {
		sentences = append(sentences, fmt.Sprintf("Skipped: %s. %s", strings.Join(skipped[reason], "; "), reason))
	}
	return append(slices.Clone(e.Remarks), sentences...)
}

// LabTables has a table for each measure, without the rows that were skipped.
func LabTables(e report.LabExperiment) (tables []Table) {
	rows := slices.DeleteFunc(slices.Clone(e.Rows), func(row report.LabRow) bool { return row.Sample == nil })
	for len(rows) > 0 {
		end := 1
		for end < len(rows) && rows[end].Measure == rows[0].Measure {
			end++
		}
		tables, rows = append(tables, labTable(rows[:end])), rows[end:]
	}
	return tables
}

func labTable(rows []report.LabRow) Table {
	table := Table{Title: rows[0].Measure}
	var secondary []string
	lowest, highest := math.Inf(1), 0.0
	for _, row := range rows {
		lowest, highest = min(lowest, row.Median), max(highest, row.Median)
		for _, other := range row.Secondary {
			if !slices.Contains(secondary, other.Name) {
				secondary = append(secondary, other.Name)
			}
		}
	}
	bar := func(value float64) float64 { return value / highest }
	switch {
	case highest <= 0 || len(rows) == 1:
		bar = func(float64) float64 { return 0 }
	case rows[0].Unit == report.ShareUnit:
		highest = max(highest, 1)
	case lowest > 0 && highest > maxLinearRange*lowest:
		table.Title += " (log bars)"
		bar = func(value float64) float64 { return math.Log(2*value/lowest) / math.Log(2*highest/lowest) }
	}
	table.Columns = append([]string{"median", "±"}, secondary...)
	for _, row := range rows {
		figures := append([]string{labFigure(row.Median, row.Unit), margin(*row.Sample)}, make([]string, len(secondary))...)
		for _, other := range row.Secondary {
			figures[2+slices.Index(secondary, other.Name)] = labFigure(other.Median, other.Unit)
		}
		table.Rows = append(table.Rows, Row{Name: row.Name, Figures: figures, Bar: bar(row.Median)})
	}
	return table
}

func margin(sample report.Sample) string {
	if sample.Interval == nil {
		return unknown
	}
	reach := max(sample.Median-sample.Interval.Low, sample.Interval.High-sample.Median)
	switch {
	case reach == 0:
		return "0%"
	case sample.Median == 0:
		return unknown
	}
	return units.Percent(reach / math.Abs(sample.Median))
}

func labFigure(value float64, unit string) string {
	switch {
	case unit == report.ShareUnit && value > 0.995 && value < 1:
		return ">99%"
	case unit == report.ShareUnit:
		return units.Percent(value)
	case unit == report.RatioUnit && value >= 20:
		return fmt.Sprintf("%.0fx", value)
	case unit == report.RatioUnit:
		return units.Times(value)
	case unit != "sec" && unit != "B" && value != 0 && math.Abs(value) < 1:
		return fmt.Sprintf("%.2g", value)
	}
	return units.Measured(value, unit)
}
