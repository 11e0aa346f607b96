package rules

import (
	"slices"

	"github.com/schedscope/schedscope/internal/report"
)

// cutoffs is the one table of the costs at which a finding is reported, and becomes medium and high.
var cutoffs = []report.Cutoff{
	// Below a tenth, a second's samples can't tell a cost from noise. From a third, the repair is worth 1.5 times the CPU.
	{Metric: report.CPUShare, Low: 0.06, Medium: 0.10, High: 0.35},
	// Time that could be won back only if all the waiting work is independent, so it takes more.
	{Metric: report.WallShare, Low: 0.15, Medium: 0.25, High: 0.70},
	// One time slice, and a delay that a person notices.
	{Metric: report.P99Seconds, Low: 0.005, Medium: 0.010, High: 0.100},
	// Pools of up to 32 are usually bounded on purpose.
	{Metric: report.Threads, Low: 20, Medium: 40, High: 150},
	// Growth has no bound, so the count only has to show that it is no accident.
	{Metric: report.Goroutines, Low: 10, Medium: 20, High: 200},
}

// Cutoffs returns the costs at which severity changes.
func Cutoffs() []report.Cutoff { return slices.Clone(cutoffs) }

func cutoff(metric report.Metric) report.Cutoff {
	return cutoffs[slices.IndexFunc(cutoffs, func(c report.Cutoff) bool { return c.Metric == metric })]
}

// severity is "" for a cost that is not worth a mention.
func severity(cost report.Cost) report.Severity {
	for _, level := range []report.Severity{report.High, report.Medium, report.Low} {
		if excess(cost, level) >= 1 {
			return level
		}
	}
	return ""
}

// excess says how many times its level's cut-off a cost is.
func excess(cost report.Cost, level report.Severity) float64 {
	switch c := cutoff(cost.Metric); level {
	case report.High:
		return cost.Value / c.High
	case report.Medium:
		return cost.Value / c.Medium
	default:
		return cost.Value / c.Low
	}
}

// worst picks the most severe of the ways in which one fault costs, and the first of equals.
func worst(costs ...report.Cost) report.Cost {
	return slices.MaxFunc(costs, func(a, b report.Cost) int { return severity(a).Rank() - severity(b).Rank() })
}

func cpuShare(share float64) report.Cost {
	return report.Cost{Metric: report.CPUShare, Value: min(share, 1)}
}

func wallShare(share float64) report.Cost {
	return report.Cost{Metric: report.WallShare, Value: min(share, 1)}
}
