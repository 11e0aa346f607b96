package profiles

import (
	"fmt"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/callstack"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// overheads are the uses of the CPU that a profile alone shows to be waste. The first that a stack has counts.
var overheads = []struct {
	use
	calls []string
	fix   string
}{
	{
		use{report.Running, "making and stopping timers", "timer-churn"},
		slices.Concat(summary.TimerMakers, []string{"context.(*timerCtx).cancel"}),
		"Make one timer outside the loop, and Reset it.",
	},
	{
		use{report.InGC, "allocating and collecting", "gc-pressure"},
		[]string{"runtime.mallocgc", "runtime.gcBgMarkWorker", "runtime.gcAssist", "runtime.bgsweep"},
		"Allocate less at this line, or raise GOGC if there is memory to spare.",
	},
	{
		use{report.Running, "spinning for a lock", lockContention},
		[]string{
			"sync.(*Mutex).lockSlow",
			"internal/sync.(*Mutex).lockSlow",
			"sync.(*Mutex).unlockSlow",
			"internal/sync.(*Mutex).unlockSlow",
		},
		"Take the lock less often, or split what it guards. A mutex profile names the holder.",
	},
	{
		use{report.Running, "polling", "spin"},
		[]string{"runtime.Gosched", "runtime.gosched_m", "runtime.selectnbrecv"},
		"Block until there is something to do: drop the select's default, or wait on a channel.",
	},
}

func useOfCPU(stack callstack.Stack) use {
	// The collector's use of cores that had nothing else to do slows nothing.
	if stack.Has("runtime.gcDrainMarkWorkerIdle") {
		return use{report.InGC, "collecting on idle cores", ""}
	}
	for _, overhead := range overheads {
		if stack.Has(overhead.calls...) {
			return overhead.use
		}
	}
	return use{state: report.Running}
}

const (
	// A CPU profile can't show whether the CPU is what the program waits for, so it takes more than in a trace.
	lowOverhead, mediumOverhead = 0.15, 0.3
	// minCPU is a hundred samples, and minCores keeps an idle program's housekeeping from counting.
	minCPU   = time.Second
	minCores = 0.25
)

func (a *analysis) findOverheads() {
	if a.cpu == nil || a.cpu.total < minCPU || a.cpu.total.Seconds() < minCores*a.cpu.Duration.Seconds() {
		return
	}
	for _, overhead := range overheads {
		var spent time.Duration
		var largest *site
		for _, s := range a.cpu.sites {
			if s.use == overhead.use {
				spent += s.time
				if largest == nil || largest.at.File == "" {
					largest = s
				}
			}
		}
		share := float64(spent) / float64(a.cpu.total)
		explained := slices.ContainsFunc(a.Findings, func(f report.Finding) bool { return f.Kind == overhead.kind })
		if share < lowOverhead || explained {
			continue
		}
		f := a.newFinding(overhead.kind, largest, report.Cost{Metric: report.CPUShare, Value: share}, report.Low)
		if share >= mediumOverhead {
			f.Severity = report.Medium
		}
		f.Summary = fmt.Sprintf("%s of the CPU goes to %s.", units.Percent(share), overhead.what)
		if largest.at.File != "" {
			f.Evidence = append(f.Evidence,
				fmt.Sprintf("This line has %s of the CPU in it, more than any other.",
					units.Percent(float64(largest.time)/float64(a.cpu.total))))
		}
		f.Fix = overhead.fix
		a.add(f)
	}
}
