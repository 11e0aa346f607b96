package html

import (
	"cmp"
	"math"
	"regexp"
	"slices"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

const (
	plotTicks = 4
	// More dots than this on one strip only cover each other.
	maxDots = 200
)

// plot is a row for each of some estimates, on one axis.
type plot struct {
	Title, Note string
	Ticks       []tick
	Rule        *tick // the value that the rows are judged against
	Band        *span
	Strips      []strip
}

// HasIntervals reports whether any strip has an interval to draw.
func (p plot) HasIntervals() bool {
	return slices.ContainsFunc(p.Strips, func(s strip) bool { return s.Interval != nil })
}

func hasIntervals(plots []plot) bool { return slices.ContainsFunc(plots, plot.HasIntervals) }

type strip struct {
	Name, Figure string
	Verdict      report.Verdict
	Center       *tick
	Interval     *span
	Runs         []dot
}

type dot struct {
	tick
	Y int
}

// namedSample is a row of a runsPlot. It has no sample if it was skipped.
type namedSample struct {
	name   string
	sample *report.Sample
}

// runsPlot shows each run of each sample, with its median and the interval of that.
func runsPlot(title, unit string, rows []namedSample) plot {
	var values []float64
	for _, row := range rows {
		if row.sample != nil {
			values = append(append(values, row.sample.Median), row.sample.Runs...)
		}
	}
	axis, word := around(values...), func(value float64) string { return measured(value, unit) }
	p := plot{Title: title, Ticks: axis.ticks(plotTicks, func(value float64) string { return trimZeros(word(value)) })}
	if axis.log {
		p.Note = "logarithmic"
	}
	for _, row := range rows {
		s := strip{Name: row.name, Figure: "skipped"}
		if sample := row.sample; sample != nil {
			s.Figure = word(sample.Median)
			s.Center = &tick{axis.at(sample.Median), "median " + s.Figure}
			s.Interval = axis.span(sample.Interval)
			for i, run := range sample.Runs[:min(len(sample.Runs), maxDots)] {
				s.Runs = append(s.Runs, dot{tick{axis.at(run), word(run)}, 7 + i*5%7*2 + i%2})
			}
			if len(sample.Runs) > maxDots {
				p.Note = "the first " + units.Plural(maxDots, "run")
			}
		}
		p.Strips = append(p.Strips, s)
	}
	return p
}

// changesPlot shows each change with its interval, against the band in which none counts.
func changesPlot(title string, results []report.Result, minChange float64) plot {
	// An interval can be so wide that it would squeeze the rest into a point.
	farthest := 4 * minChange
	for _, r := range results {
		farthest = max(farthest, 3*math.Abs(*cmp.Or(r.Change, new(0.0))))
	}
	values := []float64{-minChange, minChange}
	for _, r := range results {
		if r.Change != nil {
			values = append(values, *r.Change)
		}
		if r.Interval != nil {
			values = append(values, max(r.Interval.Low, -max(farthest, 1)), min(r.Interval.High, max(farthest, 1)))
		}
	}
	axis := around(values...)
	p := plot{
		Title: title, Ticks: axis.ticks(plotTicks+1, func(value float64) string { return trimZeros(units.Change(value)) }),
		Rule: &tick{axis.at(0), "no change"}, Band: &span{axis.at(-minChange), axis.at(minChange)},
	}
	for _, r := range results {
		s := strip{Name: r.Name, Figure: "from 0", Verdict: r.Verdict, Interval: axis.span(r.Interval)}
		if r.Change != nil {
			s.Figure, s.Center = units.Change(*r.Change), &tick{axis.at(*r.Change), units.Change(*r.Change)}
		}
		p.Strips = append(p.Strips, s)
	}
	return p
}

// beforeAndAfter shows the runs behind a result.
func beforeAndAfter(r report.Result, before, after string) plot {
	return runsPlot(quantityTitle(r.Quantity), r.Unit, []namedSample{{before, &r.Old}, {after, &r.New}})
}

func quantityTitle(q report.Quantity) string {
	title := q.Name
	if !slices.Contains([]string{"sec", "B", "switches", report.PrintedUnit}, q.Unit) {
		title += " · " + q.Unit
	}
	if q.HigherIsBetter {
		title += " (higher is better)"
	}
	return title
}

func (s scale) span(interval *report.Interval) *span {
	if interval == nil {
		return nil
	}
	return &span{s.at(interval.Low), s.at(interval.High)}
}

func measured(value float64, unit string) string {
	switch unit {
	case report.RatioUnit:
		return units.Times(value)
	case report.ShareUnit:
		return number(100*value, 1) + "%"
	}
	return units.Measured(value, unit)
}

var trailingZeros = regexp.MustCompile(`(?:\.0+|(\.\d*[1-9])0+)(\D|$)`)

// trimZeros makes "1.500 ms" fit for an axis.
func trimZeros(label string) string { return trailingZeros.ReplaceAllString(label, "$1$2") }
