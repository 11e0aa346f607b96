package compare

import (
	"fmt"

	"github.com/schedscope/schedscope/internal/measure/stats"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// minCauseChange is the rise worth a mention, for what grows a little with any longer run.
const minCauseChange = 0.1

// causes lists what got worse along with a regression. They are leads, not proof.
func causes(regression report.Result, others []report.Result, rules stats.Config) (found []string) {
	for _, other := range others {
		if name := suspect(regression, other); name != "" && other.Verdict == report.Worse {
			found = append(found, fmt.Sprintf("%s rose from %s to %s", name,
				units.Measured(other.Old.Median, other.Unit), units.Measured(other.New.Median, other.Unit)))
		}
	}
	if from, to, ok := rules.Widened(regression.Old.Runs, regression.New.Runs); ok {
		found = append(found, fmt.Sprintf("the spread widened from ±%.1f%% to ±%.1f%%", 100*from, 100*to))
	}
	return found
}

// suspect names a quantity that could explain the regression, or is empty.
func suspect(regression, other report.Result) string {
	beyond := func(change float64) bool { return other.Change == nil || *other.Change >= change }
	switch {
	case other.Unit == "allocs/op":
		return "allocations"
	case other.Unit == "B/op":
		return "allocated bytes"
	case other.Quantity == report.CPUTime, other.Quantity == report.PeakMemory && beyond(minCauseChange):
		return other.Name
	case other.Unit == report.VoluntarySwitches.Unit:
		// The runtime's monitor and the kernel's time slices switch at a steady rate, so a longer run has more of both.
		longer := 0.0
		if regression.Quantity == report.WallTime && regression.Change != nil {
			longer = *regression.Change
		}
		if beyond((1+longer)*(1+minCauseChange) - 1) {
			return other.Name
		}
	}
	return ""
}
