package table

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// Tune has the scaling table of the score, one for each benchmark or further metric,
// and one of what else the runs used.
func Tune(t *report.Tune) []Table {
	tables := []Table{scaling(t, t.Score, func(v report.Variant) *report.Measure { return &v.Measure })}
	usage := Table{Title: "not scored"}
	var used []report.Quantity
	if len(t.Variants) > 0 {
		for _, other := range t.Variants[0].Secondary {
			if heading, ok := usageHeadings[other.Quantity]; ok {
				used, usage.Columns = append(used, other.Quantity), append(usage.Columns, heading)
			} else if other.Unit == "sec/op" || other.Unit == "sec" || other.Unit == report.PrintedUnit {
				measureOf := func(v report.Variant) *report.Measure { return secondary(v, other.Quantity) }
				tables = append(tables, scaling(t, other.Quantity, measureOf))
			}
		}
	}
	for _, variant := range t.Variants {
		row := Row{Name: variant.Name}
		for _, quantity := range used {
			value := unknown
			if measure := secondary(variant, quantity); measure != nil {
				value = measured(measure.Sample, quantity.Unit, t.Method)
			}
			row.Figures = append(row.Figures, value)
		}
		usage.Rows = append(usage.Rows, row)
	}
	if len(used) > 0 {
		tables = append(tables, usage)
	}
	return tables
}

var usageHeadings = map[report.Quantity]string{
	report.WallTime: "wall", report.CPUTime: "CPU", report.PeakMemory: "memory",
	report.VoluntarySwitches: "vol. switches", report.InvoluntarySwitches: "invol. switches",
}

func secondary(variant report.Variant, quantity report.Quantity) *report.Measure {
	if at := slices.IndexFunc(variant.Secondary,
		func(m report.NamedMeasure) bool { return m.Quantity == quantity }); at >= 0 {
		return &variant.Secondary[at].Measure
	}
	return nil
}

// Gain is a change as a multiple of the default, turned so that more is always better.
func Gain(quantity report.Quantity, change float64) float64 {
	if quantity.HigherIsBetter {
		return 1 + change
	}
	return 1 / (1 + change)
}

// scaling shows each variant's gain.
func scaling(t *report.Tune, quantity report.Quantity, measureOf func(report.Variant) *report.Measure) Table {
	multiple := func(change float64) float64 { return Gain(quantity, change) }
	shown := func(x float64) bool { return x > 0 && !math.IsInf(x, 0) }
	centerName, _ := center(report.Sample{}, t.Method)
	table := Table{Title: quantity.Name, Columns: []string{centerName, "gain", "interval"}}
	if strings.HasPrefix(quantity.Unit, "sec") {
		table.Columns[1] = "speed"
	}
	longest := 1.0
	for _, variant := range t.Variants {
		measure := measureOf(variant)
		if measure == nil {
			continue
		}
		row := Row{
			Name: variant.Name, Figures: []string{measured(measure.Sample, quantity.Unit, t.Method), unknown, unknown},
		}
		if j := measure.Judgement; j == nil {
			row.Bar, row.Figures[1], row.Figures[2] = 1, units.Times(1), ""
		} else {
			row.Verdict, row.RunsNeeded = j.Verdict, j.RunsNeeded
			if j.Change != nil && shown(multiple(*j.Change)) {
				row.Bar, row.Figures[1] = multiple(*j.Change), units.Times(multiple(*j.Change))
			}
			row.Figures[2] = gainInterval(quantity, *j)
		}
		longest, table.Rows = max(longest, row.Bar), append(table.Rows, row)
	}
	for i := range table.Rows {
		table.Rows[i].Bar /= longest
	}
	return table
}

// gainInterval words the interval of a gain. A change of -100% or less leaves one end open.
func gainInterval(quantity report.Quantity, j report.Judgement) string {
	switch in := j.Interval; {
	case in == nil:
		return noInterval(j)
	case in.Low > -1:
		a, b := Gain(quantity, in.Low), Gain(quantity, in.High)
		return fmt.Sprintf("%.2f to %.2f", min(a, b), max(a, b))
	case quantity.HigherIsBetter:
		return fmt.Sprintf("up to %.2f", Gain(quantity, in.High))
	}
	return fmt.Sprintf("%.2f or more", Gain(quantity, j.Interval.High))
}

// TuneMethod is Method, with how to read the gains, and which runs the tables show.
func TuneMethod(t *report.Tune) string {
	text := Method(t.Method)
	if t.Method.Paired && t.Method.Comparisons > 0 && t.Method.Stat != report.Welch {
		text += " A multiple comes from pairing each run with the default's in the same round," +
			" so it can disagree with the medians."
	}
	if t.Confirmation != nil {
		return "The tables show the sweep, without the confirmation runs. " + text
	}
	return text
}

// Confirmation says what came of the confirmation runs, and what a recommended setting gives up.
func Confirmation(t *report.Tune) []string {
	switch {
	case t.Confirmation == nil:
		return nil
	case t.Recommended == nil:
		return []string{SettingSummary(t.Confirmation)}
	}
	return append([]string{SettingSummary(t.Confirmation)}, t.Confirmation.Costs...)
}

// SettingSummary says what came of a setting.
func SettingSummary(e *report.SettingResult) string { return e.Setting.String() + ": " + e.Summary }
