package compare

import (
	"fmt"
	"slices"

	"github.com/schedscope/schedscope/internal/measure/stats"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// compareLabs judges each row that both have by its own measure, as it would a benchmark.
func compareLabs(document *report.Comparison, before, after *report.Lab, rules stats.Config) error {
	earlier, later := labRows(before), labRows(after)
	var pairs []pair
	for _, row := range earlier {
		if at := slices.IndexFunc(later, func(other labRow) bool { return other.Quantity == row.Quantity }); at >= 0 {
			if max(len(row.runs), len(later[at].runs)) > stats.MaxRuns {
				return fmt.Errorf("%s has more than %s runs in one file. Compare fewer", row.Name,
					units.Count(stats.MaxRuns))
			}
			pairs = append(pairs, pair{Quantity: row.Quantity, before: row.runs, after: later[at].runs, primary: true})
		}
	}
	if len(pairs) == 0 {
		return fmt.Errorf("%s and %s have no measured row in common. Run the same experiments for both",
			document.Old, document.New)
	}
	test := stats.Test{Config: rules, Comparisons: len(pairs)}
	method := test.Method()
	document.Results, document.Method = judgeBenchmarks(pairs, test), &method
	if !slices.ContainsFunc(pairs, func(p pair) bool { return test.CanReject(len(p.before), len(p.after)) }) {
		document.Inconclusive = fmt.Sprintf("Too few runs for anything to be significant. With %s, "+
			"use `schedscope lab --runs %d` or more.", units.Plural(len(pairs), "row"), method.MinRuns)
	}
	noteUnmatched(document, document.Old, rowNames(earlier), pairs)
	noteUnmatched(document, document.New, rowNames(later), pairs)
	document.Notes = append(document.Notes, labDifferences(document, before, after)...)
	if document.Has(report.Worse) || document.Has(report.Better) {
		document.Notes = append(document.Notes, "Two labs are not interleaved, "+
			"so the machine's own drift can pass for a change. Run both again before you rely on a row.")
	}
	return nil
}

type labRow struct {
	report.Quantity
	runs []float64
}

func labRows(lab *report.Lab) (rows []labRow) {
	for _, e := range lab.Experiments {
		for _, row := range e.Rows {
			if row.Sample != nil && len(row.Runs) > 0 {
				rows = append(rows, labRow{
					report.Quantity{Name: e.Name + ": " + row.Name, Unit: row.Unit, HigherIsBetter: row.HigherIsBetter},
					row.Runs,
				})
			}
		}
	}
	return rows
}

func rowNames(rows []labRow) (names []string) {
	for _, row := range rows {
		names = append(names, row.Name)
	}
	return names
}

// labDifferences names the verdicts that changed, and the conditions that did.
func labDifferences(document *report.Comparison, before, after *report.Lab) (notes []string) {
	changed := func(what string, from, to string) {
		if from != to {
			notes = append(notes, fmt.Sprintf("%s went from %s to %s.", what, from, to))
		}
	}
	for _, earlier := range before.Experiments {
		for _, later := range after.Experiments {
			if earlier.Name == later.Name {
				changed("The verdict on "+later.Name, string(earlier.Status), string(later.Status))
			}
		}
	}
	conditions := func(l *report.Lab) [][2]string {
		m := l.Machine
		quota, length := "none", "the default"
		if m.CPULimit > 0 {
			quota = fmt.Sprintf("%.3g CPUs", m.CPULimit)
		}
		if l.Quick {
			length = "--quick"
		}
		return [][2]string{
			{"The CPU", m.CPU + " with " + units.Plural(m.Cores, "core")}, {"GOMAXPROCS", fmt.Sprint(m.GOMAXPROCS)},
			{"The quota", quota},
			{"The system", m.OS + "/" + m.Arch + " " + m.Kernel}, {"Go", m.Go}, {"The length", length},
		}
	}
	later := conditions(after)
	for i, condition := range conditions(before) {
		changed(condition[0], condition[1], later[i][1])
	}
	if before.Machine.Busy {
		notes = append(notes, "The machine was busy during "+document.Old+".")
	}
	if after.Machine.Busy {
		notes = append(notes, "The machine was busy during "+document.New+".")
	}
	return notes
}
