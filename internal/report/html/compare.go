package html

import (
	"io"
	"slices"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
)

// Comparison draws each change with its interval, and the runs behind it.
func Comparison(w io.Writer, c *report.Comparison) error {
	head := heading{Command: "compare", Target: c.Old + " → " + c.New, Verdict: table.Tally(c)}
	switch {
	case c.Has(report.Worse):
		head.Tone = "bad"
	case c.Inconclusive != "":
		head.Tone = "warn"
	case c.Has(report.Better):
		head.Tone = "good"
	}
	if c.Inconclusive != "" {
		head.Lead = "Inconclusive: " + c.Inconclusive
	}
	view := struct {
		*report.Comparison
		Changes, Runs []plot
		Tables        []table.Table
		Method        string
	}{Comparison: c, Tables: table.Comparison(c)}
	if c.Method != nil {
		view.Method, view.Changes = table.Method(*c.Method), changesByUnit(c)
		for _, result := range c.Results {
			for _, r := range append([]report.Result{result}, result.Secondary...) {
				view.Runs = append(view.Runs, beforeAndAfter(r, "old", "new"))
			}
		}
	}
	return write(w, head, "compare", view)
}

func changesByUnit(c *report.Comparison) (plots []plot) {
	var units []string
	for _, r := range c.Results {
		if slices.Contains(units, r.Unit) {
			continue
		}
		units = append(units, r.Unit)
		same := slices.DeleteFunc(slices.Clone(c.Results), func(other report.Result) bool { return other.Unit != r.Unit })
		p := changesPlot(r.Unit, same, c.Method.MinChange)
		if p.Note = "lower is better"; r.HigherIsBetter {
			p.Note = "higher is better"
		}
		plots = append(plots, p)
	}
	return plots
}
