package rules

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

var cpuQuota = &rule{
	Kind: report.Kind{
		Name:    "cpu-quota",
		Problem: "GOMAXPROCS is above a container's CPU limit, and the process is throttled.",
		Detection: "More Ps than the limit use up each period's quota early, and the kernel then freezes the whole " +
			"process. The cost is the share of the run spent frozen. For a program that schedscope runs, " +
			"the limit and the throttling come from its cgroup. For other inputs give `--cpu-limit`; " +
			"the throttling is then estimated from how many Ps looked busy, and is medium at most.",
		NotReported: "A program that stays under its limit, and one whose GOMAXPROCS is the limit rounded up.",
		Fix: "Set GOMAXPROCS to the limit, or raise the limit. Go 1.25 and later follow the limit by " +
			"themselves, down to 2, but only if the module's `go` line is 1.25 or later and GOMAXPROCS is not set.",
	},
	check: func(a *analysis) []*finding {
		return []*finding{judgeQuota(*a.Limit, a.Run.Procs, a.OfRun(a.Run.Busy), a.Run.Duration)}
	},
	checkLog: func(s *logAnalysis) []*finding {
		idle, known := s.idleShare()
		if !known {
			return nil
		}
		return []*finding{judgeQuota(*s.limit, s.procs, (1-idle)*float64(s.procs), s.Duration())}
	},
	needsLimit: true,
}

// judgeQuota takes the mean number of Ps that looked busy, which a frozen one does too.
func judgeQuota(limit summary.Limit, procs int, busy float64, duration time.Duration) *finding {
	fitting := int(math.Ceil(limit.Cores))
	if procs <= fitting {
		return nil
	}
	measured := limit.Periods > 0
	frozen := 1 - limit.Cores/max(busy, limit.Cores)
	if measured {
		// The kernel sums the time over CPUs, and no period is frozen for all of its length.
		frozen = min(tally.Ratio(limit.ThrottledTime, duration)/max(busy, 1), tally.Ratio(limit.Throttled, limit.Periods))
	}
	f := counted(nil, wallShare(frozen))
	if f == nil {
		return nil
	}
	cores := strconv.FormatFloat(limit.Cores, 'g', 3, 64)
	f.Summary = fmt.Sprintf("GOMAXPROCS is %d under a CPU limit of %s, so the kernel freezes the process for about %s.",
		procs, cores, f.Cost)
	if measured {
		f.observe("It was throttled in %s of %s.", units.Count(limit.Throttled), units.Plural(limit.Periods, "period"))
	} else {
		f.atMost(report.Medium)
		f.observe("That is an estimate: %.1f Ps looked busy, which the limit allows only if they were frozen for "+
			"part of the time.", busy)
	}
	f.observe("A frozen P looks busy, so other times in this report are too long as well.")
	f.Try = map[string]string{"GOMAXPROCS": strconv.Itoa(fitting)}
	f.Fix = fmt.Sprintf("Set GOMAXPROCS=%d, or raise the limit. ", fitting) + [...]string{
		summary.UnknownReason: "Go 1.25 follows the limit by itself, down to 2, but only if the go line in go.mod is " +
			"1.25 or later and nothing sets GOMAXPROCS.",
		summary.ProcsSet:     "GOMAXPROCS is set in the environment, which keeps Go from following the limit.",
		summary.OldToolchain: "Go 1.25 follows the limit by itself, but this program is built with an older release.",
		summary.OldGoLine: "Go would follow the limit by itself if the go line in go.mod were 1.25 or later, " +
			"and GODEBUG had no containermaxprocs=0.",
	}[limit.Ignored]
	return f
}
