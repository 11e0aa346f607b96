package overview

import (
	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
	"github.com/schedscope/schedscope/internal/report"
)

// timeline gives the mean of each quantity in each slot of the run.
func timeline(m *model.Model) (all []report.Series) {
	if len(m.Run.Slots) == 0 {
		return nil
	}
	follow := func(name string, value func(summary.Slot) float64) {
		series := report.Series{Name: name}
		for _, slot := range m.Run.Slots {
			series.Add(slot.Start.Seconds(), value(slot))
		}
		all = append(all, series)
	}
	follow(report.RunningSeries, func(t summary.Slot) float64 {
		return min(tally.Ratio(t.Busy, t.Length), float64(m.Run.Procs))
	})
	follow(report.RunnableSeries, func(t summary.Slot) float64 { return tally.Ratio(t.Runnable, t.Length) })
	follow(report.BlockedSeries, func(t summary.Slot) float64 { return tally.Ratio(t.Blocked, t.Length) })
	follow(report.SyscallSeries, func(t summary.Slot) float64 { return tally.Ratio(t.InSyscall, t.Length) })
	follow(report.ThreadsSeries, func(t summary.Slot) float64 { return float64(t.Threads) })
	follow(report.MarkingSeries, func(t summary.Slot) float64 { return tally.Ratio(t.Marking, t.Length) })
	follow(report.PausedSeries, func(t summary.Slot) float64 { return tally.Ratio(t.Paused, t.Length) })
	return all
}
