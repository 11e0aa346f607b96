package rules

import (
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
)

// timeline gives the mean of each quantity in each slot of the run.
func (s *study) timeline() (all []report.Series) {
	if len(s.Run.Slots) == 0 {
		return nil
	}
	follow := func(name string, value func(summary.Slot) float64) {
		series := report.Series{Name: name}
		for _, slot := range s.Run.Slots {
			series.Add(slot.Start.Seconds(), value(slot))
		}
		all = append(all, series)
	}
	follow(report.RunningSeries, func(t summary.Slot) float64 { return min(ratio(t.Busy, t.Length), float64(s.Run.Procs)) })
	follow(report.RunnableSeries, func(t summary.Slot) float64 { return ratio(t.Runnable, t.Length) })
	follow(report.BlockedSeries, func(t summary.Slot) float64 { return ratio(t.Blocked, t.Length) })
	follow(report.SyscallSeries, func(t summary.Slot) float64 { return ratio(t.InSyscall, t.Length) })
	follow(report.ThreadsSeries, func(t summary.Slot) float64 { return float64(t.Threads) })
	follow(report.MarkingSeries, func(t summary.Slot) float64 { return ratio(t.Marking, t.Length) })
	follow(report.PausedSeries, func(t summary.Slot) float64 { return ratio(t.Paused, t.Length) })
	return all
}

// rate words a course of counts as so many a second.
func (s *study) rate(what string, course summary.TimeSeries) *report.Series {
	return s.series(what+" a second", course, time.Second)
}

// crowd words a course of spans as how many there were at once.
func (s *study) crowd(who string, course summary.TimeSeries) *report.Series {
	return s.series(who, course, time.Nanosecond)
}

func (s *study) series(name string, course summary.TimeSeries, per time.Duration) *report.Series {
	parts, step := course.Parts(s.Run.Duration)
	if parts == nil {
		return nil
	}
	series := &report.Series{Name: name}
	for i := 0; i < len(parts); i++ {
		start, amount, length := time.Duration(i)*step, parts[i], step
		if i >= len(parts)-2 { // the last part may be too short for a rate, so it joins the one before
			length = s.Run.Duration - start
			for _, rest := range parts[i+1:] {
				amount, i = amount+rest, i+1
			}
		}
		series.Add(start.Seconds(), float64(amount)*ratio(per, length))
	}
	return series
}

func mergeSeries[Item any](items []Item, courseOf func(Item) summary.TimeSeries) (merged summary.TimeSeries) {
	for _, item := range items {
		merged.Merge(courseOf(item))
	}
	return merged
}

func (s *study) whenStopping(what string, all sites) *report.Series {
	return s.rate(what, mergeSeries(all, func(site *summary.Site) summary.TimeSeries { return site.Stops }))
}

func (s *study) whenWaiting(all sites) *report.Series {
	return s.crowd("goroutines waiting", mergeSeries(all, func(site *summary.Site) summary.TimeSeries { return site.Waiting }))
}

func (s *study) whenStuck(all sites) *report.Series {
	return s.crowd("goroutines stuck", mergeSeries(all, func(site *summary.Site) summary.TimeSeries { return site.Stuck.Waiting }))
}

func (s *study) whenStarting(groups []*summary.Group) *report.Series {
	return s.rate("goroutines started", mergeSeries(groups, func(group *summary.Group) summary.TimeSeries { return group.Starts }))
}

func (s *study) whenSpent(all spending) *report.Series {
	what := "CPU samples"
	if !s.cpu.sampled {
		what = "time slices"
	}
	return s.rate(what, mergeSeries(all, func(one spend) summary.TimeSeries { return one.When }))
}
