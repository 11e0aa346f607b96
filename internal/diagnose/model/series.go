package model

import (
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
	"github.com/schedscope/schedscope/internal/report"
)

// WhenStopping follows the stops at the sites over the run, as so many of what a second.
func (m *Model) WhenStopping(what string, all Sites) *report.Series {
	return m.series(what+" a second", merged(all, func(site *summary.Site) summary.TimeSeries { return site.Stops }),
		time.Second)
}

// WhenWaiting follows how many goroutines wait at the sites.
func (m *Model) WhenWaiting(all Sites) *report.Series {
	return m.series("goroutines waiting", merged(all, func(site *summary.Site) summary.TimeSeries { return site.Waiting }),
		time.Nanosecond)
}

// WhenStuck follows how many goroutines wait at the sites and never run again.
func (m *Model) WhenStuck(all Sites) *report.Series {
	return m.series("goroutines stuck",
		merged(all, func(site *summary.Site) summary.TimeSeries { return site.Stuck.Waiting }), time.Nanosecond)
}

// WhenSpent follows some of the profile's samples.
func (m *Model) WhenSpent(all CPU) *report.Series {
	what := "CPU samples a second"
	if !m.CPU.Sampled {
		what = "time slices a second"
	}
	return m.series(what, merged(all, func(one Spend) summary.TimeSeries { return one.When }), time.Second)
}

// WhenCollecting follows the GC's cycles and assists.
func (m *Model) WhenCollecting() *report.Series {
	triggers := merged(m.Run.GC.Triggers, func(trigger summary.Sample) summary.TimeSeries { return trigger.When })
	return m.series("collections and assists a second", triggers, time.Second)
}

func merged[Item any](items []Item, seriesOf func(Item) summary.TimeSeries) (all summary.TimeSeries) {
	for _, item := range items {
		all.Merge(seriesOf(item))
	}
	return all
}

func (m *Model) series(name string, amounts summary.TimeSeries, per time.Duration) *report.Series {
	parts, step := amounts.Parts(m.Run.Duration)
	if parts == nil {
		return nil
	}
	series := &report.Series{Name: name}
	// The last part may be too short for a rate, so it joins the one before.
	if last := len(parts) - 1; last > 0 {
		parts[last-1] += parts[last]
		parts = parts[:last]
	}
	for i, amount := range parts {
		start, length := time.Duration(i)*step, step
		if i == len(parts)-1 {
			length = m.Run.Duration - start
		}
		series.Add(start.Seconds(), float64(amount)*tally.Ratio(per, length))
	}
	return series
}
