package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

var syscallThreads = &rule{
	Kind: report.Kind{
		Name:    "syscall-threads",
		Problem: "Blocking syscalls or cgo calls each hold an OS thread.",
		Detection: "Many more goroutines than Ps are in a syscall or a C call from one line at once, " +
			"for long or all through the run. The cost is the most threads held at once. " +
			"The runtime keeps the threads that it makes, and ends the process at 10,000. " +
			"A scheduler log shows only that many threads are neither idle nor running Go code. " +
			"`schedscope lab syscall` measures a blocking call, and the threads it takes, on your machine.",
		NotReported: "Quick syscalls, however many; waits on sockets and pipes, which go through the poller; " +
			"and a small pool of blocking calls.",
		Fix: "Bound the calls with a semaphore or a pool, such as `par.For` from kit with `par.Workers`, " +
			"or use a form of the call that the poller can wait for.",
		Before: "go lookUp(name)",
		After:  "slots <- struct{}{}\ngo func() {\n\tdefer func() { <-slots }()\n\tlookUp(name)\n}()",
	},
	check:    findSyscallThreads,
	checkLog: findThreadsInLog,
}

const (
	// Each P can be in a syscall, and have another thread on its way back from one.
	threadsPerProc = 2
)

func findSyscallThreads(a *analysis) []*finding {
	// A thread of C's that calls back into Go counts as in a syscall between its calls, but it is not the runtime's.
	calls := a.Sites.Because(summary.Syscall).Where(func(site *summary.Site) bool {
		return model.Caller(site.Stack).Function != ""
	})
	return each(a.ByLine(calls), a.judgeSyscalls)
}

func (a *analysis) judgeSyscalls(calls model.Sites) *finding {
	// Quick calls overlap only for a moment, when the machine stalls.
	slow := calls.Where(func(site *summary.Site) bool {
		mean := site.Queue.Total / time.Duration(max(site.Wait.Count+site.Stuck.For.Count, 1))
		piles := a.OfRun(site.Queue.Total) > float64(threadsPerProc*a.Run.Procs)
		return mean >= noticeableDelay/2 || mean > summary.BusySyscall && piles
	})
	threads := min(slow.Queue().Peak, a.Run.PeakSyscalls)
	if threads <= threadsPerProc*a.Run.Procs {
		return nil
	}
	site := slow.Longest()
	at := a.LineOf(site)
	f := counted(a.Model, report.Cost{Metric: report.Threads, Value: float64(threads)})
	if f == nil {
		return nil
	}
	f.at(at)
	call := cmp.Or(a.Callee(site.Stack), "a syscall")
	_, cFunction, isC := strings.Cut(call, "._Cfunc_")
	if isC {
		call = "C." + cFunction
	}
	waits := slow.Waits()
	waits.Merge(slow.Stuck())
	f.When = a.WhenWaiting(slow)
	f.Summary = fmt.Sprintf("Up to %s block in %s at once, and each holds an OS thread.",
		units.Plural(threads, "goroutine"), call)
	f.observe("%s took %s at the median. The run used %s for %d Ps.",
		units.Plural(waits.Count, "call"), units.Duration(waits.Quantile(0.5)), units.Plural(a.Run.Threads, "thread"), a.Run.Procs)
	f.relate("blocks in", model.Caller(site.Stack))
	f.relate("started at", a.FrameOf(site.Group.Creation))
	f.Fix = fmt.Sprintf("Let only a few goroutines into the call at %s at once, with a semaphore or a fixed pool (kit's par.For, with par.Workers).", model.Position(at))
	if !isC {
		f.Fix += " If it waits for a pipe, a socket or a child, wait on a non-blocking descriptor instead: the poller needs no thread."
	}
	return f
}

func findThreadsInLog(s *logAnalysis) []*finding {
	held := s.values(func(r summary.Record) int { return difference(difference(r.Threads, r.IdleThreads), r.Procs) })
	if len(held) == 0 || slices.Max(held) <= threadsPerProc*s.procs {
		return nil
	}
	f := counted(nil, report.Cost{Metric: report.Threads, Value: float64(slices.Max(held))})
	if f == nil {
		return nil
	}
	f.atMost(report.Medium)
	f.Summary = fmt.Sprintf("Up to %s were neither idle nor running Go code. Blocking syscalls, cgo calls or LockOSThread hold them.", f.Cost)
	f.Fix = "Bound the calls that block. A log can't say which they are: " + getATrace
	return []*finding{f}
}
