package html

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
	"github.com/schedscope/schedscope/internal/report/units"
)

type labExperiment struct {
	report.LabExperiment
	Word     string
	Evidence *plot
	Plots    []plot
}

// Lab draws each experiment: the figure that decides its claim, and every run.
func Lab(w io.Writer, l *report.Lab) error {
	m, held := l.Machine, 0
	var experiments []labExperiment
	intervals := false
	for _, e := range l.Experiments {
		view := labExperiment{
			LabExperiment: e, Word: strings.ReplaceAll(string(e.Status), "-", " "), Plots: labPlots(e.Rows),
		}
		if e.Evidence != nil {
			view.Evidence = evidencePlot(*e.Evidence)
		}
		if e.Status == report.ClaimHolds {
			held++
		}
		intervals = intervals || hasIntervals(view.Plots)
		experiments = append(experiments, view)
	}
	head := heading{
		Command: "lab", Target: table.Machine(m),
		Verdict: fmt.Sprintf("%d of %s held here", held, units.Plural(len(experiments), "claim")),
		Facts: []table.Fact{
			{Figure: units.Count(m.Cores), Label: "cores"}, {Figure: units.Count(m.GOMAXPROCS), Label: "GOMAXPROCS"},
			{Figure: m.Go, Label: m.OS + "/" + m.Arch}, {Figure: units.Seconds(l.Seconds), Label: "measured"},
		},
	}
	if m.CPULimit > 0 {
		head.Facts = append(head.Facts, table.Fact{Figure: units.About(m.CPULimit), Label: "cores allowed"})
	}
	switch {
	case l.Interrupted:
		head.Lead = "The run was interrupted."
	case m.Busy:
		head.Lead = "The machine was busy with other work, which bends the figures."
	case l.Quick:
		head.Lead = "This was a quick run, so its figures are rough."
	}
	return write(w, head, "lab", struct {
		Experiments  []labExperiment
		Notes        []string
		HasIntervals bool
	}{experiments, l.Notes, intervals})
}

func evidencePlot(e report.Evidence) *plot {
	bound, needs := e.AtLeast, "the claim needs at least "
	if bound == nil {
		bound, needs = e.AtMost, "the claim needs at most "
	}
	if bound == nil {
		return nil
	}
	values := []float64{*bound, e.Value}
	if e.Interval != nil {
		values = append(values, e.Interval.Low, e.Interval.High)
	}
	axis, word := around(values...), func(value float64) string { return trimZeros(measured(value, e.Unit)) }
	return &plot{
		Title: cmp.Or(e.Quantity, "Evidence"), Note: needs + word(*bound) + table.CountedUnit(e.Unit),
		Ticks: axis.ticks(plotTicks, word), Rule: &tick{axis.at(*bound), needs + word(*bound)},
		Strips: []strip{{
			Name:   "with " + number(100*e.Confidence, 1) + "% confidence",
			Figure: measured(e.Value, e.Unit) + table.CountedUnit(e.Unit),
			Center: &tick{axis.at(e.Value), word(e.Value)}, Interval: axis.span(e.Interval),
		}},
	}
}

// labPlots has a plot for each measure, and one for each further figure of its rows.
func labPlots(rows []report.LabRow) (plots []plot) {
	var order []report.Quantity
	samples := map[report.Quantity][]namedSample{}
	add := func(q report.Quantity, name string, sample *report.Sample) {
		if samples[q] == nil {
			order = append(order, q)
		}
		samples[q] = append(samples[q], namedSample{name, sample})
	}
	for _, row := range rows {
		add(report.Quantity{Name: row.Measure, Unit: row.Unit, HigherIsBetter: row.HigherIsBetter}, row.Name, row.Sample)
		for _, secondary := range row.Secondary {
			add(secondary.Quantity, row.Name, &secondary.Sample)
		}
	}
	for _, q := range order {
		title := q.Name
		if q.HigherIsBetter {
			title += " (higher is better)"
		}
		plots = append(plots, runsPlot(title, q.Unit, samples[q]))
	}
	return plots
}
