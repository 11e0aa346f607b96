package overview

import (
	"cmp"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/source"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
	"github.com/schedscope/schedscope/internal/report"
)

// maxGroups is more than a reader looks at, and keeps a saved report small.
const maxGroups = 100

// listGroups sums the program's goroutines by the line that started them, the busiest first.
func listGroups(m *model.Model) (rows []report.Group, dropped int) {
	own := slices.DeleteFunc(slices.Clone(m.Run.Groups), func(g *summary.Group) bool { return g.System || g.Count == 0 })
	for _, same := range tally.Partition(own, func(g *summary.Group) summary.Frame { return origin(m, g) }) {
		row := report.Group{Location: m.Source.Locate(origin(m, same[0]))}
		var delay summary.Histogram
		for _, group := range same {
			row.Count += group.Count
			row.Ended += group.Ended
			row.RunningSeconds += group.Running.Seconds()
			row.RunnableSeconds += group.Runnable.Seconds()
			row.SyscallSeconds += group.InSyscall.Seconds()
			blocked := m.SitesOf(group).Where(func(site *summary.Site) bool { return site.Reason != summary.Syscall })
			row.BlockedSeconds += blocked.Queue().Total.Seconds()
			delay.Merge(group.Delay)
		}
		if delay.Count > 0 {
			row.Delay = &report.Delay{
				Count: delay.Count, P50Seconds: delay.Quantile(0.5).Seconds(), P99Seconds: delay.Quantile(0.99).Seconds(),
				MaxSeconds: delay.Max.Seconds(),
			}
		}
		rows = append(rows, row)
	}
	slices.SortStableFunc(rows, func(a, b report.Group) int { return cmp.Compare(b.RunningSeconds, a.RunningSeconds) })
	return rows[:min(len(rows), maxGroups)], max(len(rows)-maxGroups, 0)
}

// origin is a group's go statement, or else just its function, since the line that it was first seen at means nothing.
func origin(m *model.Model, group *summary.Group) summary.Frame {
	if starter := model.Caller(group.Creation); starter.File != "" {
		if m.Source.Owner(starter) == source.Standard {
			return starter
		}
		return m.FrameOf(group.Creation)
	}
	return summary.Frame{Function: group.Entry.Function}
}
