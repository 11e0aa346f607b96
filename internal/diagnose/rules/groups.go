package rules

import (
	"cmp"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/source"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
)

// mostGroups is more than a reader looks at, and keeps a saved report small.
const mostGroups = 100

// listGroups sums the program's goroutines by the line that started them, the busiest first.
func (s *study) listGroups() (rows []report.Group, dropped int) {
	own := slices.DeleteFunc(slices.Clone(s.Run.Groups), func(g *summary.Group) bool { return g.System })
	for _, same := range partition(own, s.origin) {
		row := report.Group{Location: s.locate(s.origin(same[0]))}
		var delay summary.Histogram
		for _, group := range same {
			row.Count += group.Count
			row.Ended += group.Ended
			row.RunningSeconds += group.Running.Seconds()
			row.RunnableSeconds += group.Runnable.Seconds()
			row.SyscallSeconds += group.InSyscall.Seconds()
			row.BlockedSeconds += s.sitesOf[group].where(func(site *summary.Site) bool { return site.Reason != summary.Syscall }).queue().Total.Seconds()
			delay.Merge(group.Delay)
		}
		if delay.Count > 0 {
			row.Delay = &report.Delay{
				Count: delay.Count, P50Seconds: delay.Quantile(0.5).Seconds(), P99Seconds: delay.Quantile(0.99).Seconds(), MaxSeconds: delay.Max.Seconds(),
			}
		}
		rows = append(rows, row)
	}
	slices.SortStableFunc(rows, func(a, b report.Group) int { return cmp.Compare(b.RunningSeconds, a.RunningSeconds) })
	return rows[:min(len(rows), mostGroups)], max(len(rows)-mostGroups, 0)
}

// origin is a group's go statement, or else just its function, since the line that it was first seen at means nothing.
func (s *study) origin(group *summary.Group) summary.Frame {
	if starter := caller(group.Creation); starter.File != "" {
		if s.Source.Owner(starter) == source.Standard {
			return starter
		}
		return s.frameOf(group.Creation)
	}
	return summary.Frame{Function: group.Entry.Function}
}
