package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

var syscallThreads = &rule{
	Kind: report.Kind{
		Name:    "syscall-threads",
		Problem: "Blocking syscalls or cgo calls each hold an OS thread.",
		Detection: "Many more goroutines than Ps are in a syscall or a C call from one line at once, for a millisecond or more. " +
			"The cost is the most threads held at once. The runtime keeps the threads that it makes, and ends the process at 10,000. " +
			"A scheduler log shows only that many threads are neither idle nor running Go code. " +
			"`schedscope lab syscall` measures a blocking call, and the threads it takes, on your machine.",
		NotReported: "Quick syscalls, however many; waits on sockets and pipes, which go through the poller; and a small pool of blocking calls.",
		Fix:         "Bound the calls with a semaphore or a pool, such as `par.For` from kit with `par.Workers`, or use a form of the call that the poller can wait for.",
		Before:      "go lookUp(name)",
		After:       "slots <- struct{}{}\ngo func() {\n\tdefer func() { <-slots }()\n\tlookUp(name)\n}()",
	},
	find:      findSyscallThreads,
	findInLog: findThreadsInLog,
	explains:  []*rule{runQueue, serialStage},
}

const (
	// Quicker calls overlap only when the machine stalls.
	blockingCall = time.Millisecond
	// Calls that are quicker than this count only if they pile up all through the run, and not in one burst.
	longCall = 10 * time.Millisecond
	// Each P can be in a syscall, and have another thread on its way back from one.
	threadsPerProc = 2
)

func findSyscallThreads(s *study) []*finding {
	return each(s.byLine(s.sites.because(summary.Syscall)), s.judgeSyscalls)
}

func (s *study) judgeSyscalls(calls sites) *finding {
	slow := calls.where(func(site *summary.Site) bool {
		mean := site.Queue.Total / time.Duration(max(site.Wait.Count+site.Stuck.For.Count, 1))
		return mean >= longCall || mean >= blockingCall && s.ofRun(site.Queue.Total) > float64(threadsPerProc*s.Run.Procs)
	})
	threads := min(slow.queue().Peak, s.Run.PeakSyscalls)
	if threads <= threadsPerProc*s.Run.Procs {
		return nil
	}
	site := slow.longest()
	at := s.lineOf(site)
	f := s.newFinding(at, report.Cost{Metric: report.Threads, Value: float64(threads)}, slow.groups())
	if f == nil {
		return nil
	}
	call := cmp.Or(s.callee(site.Stack), "a syscall")
	_, cFunction, isC := strings.Cut(call, "._Cfunc_")
	if isC {
		call = "C." + cFunction
	}
	waits := slow.waits()
	waits.Merge(slow.stuck())
	f.When = s.whenWaiting(slow)
	f.Summary = fmt.Sprintf("Up to %s block in %s at once, and each holds an OS thread.", units.Plural(threads, "goroutine"), call)
	f.observe("%s took %s at the median. The run used %s for %d Ps.",
		units.Plural(waits.Count, "call"), units.Duration(waits.Quantile(0.5)), units.Plural(s.Run.Threads, "thread"), s.Run.Procs)
	f.relate("blocks in", caller(site.Stack))
	f.relate("started at", s.frameOf(site.Group.Creation))
	f.Fix = fmt.Sprintf("Let only a few goroutines into the call at %s at once, with a semaphore or a fixed pool (kit's par.For, with par.Workers).", position(at))
	if !isC {
		f.Fix += " If it waits for a pipe, a socket or a child, wait on a non-blocking descriptor instead: the poller needs no thread."
	}
	return f
}

func findThreadsInLog(s *logStudy) []*finding {
	held := s.values(func(r summary.Record) int { return difference(difference(r.Threads, r.IdleThreads), r.Procs) })
	if len(held) == 0 || slices.Max(held) <= threadsPerProc*s.procs {
		return nil
	}
	f := ofProcess(report.Cost{Metric: report.Threads, Value: float64(slices.Max(held))})
	if f == nil {
		return nil
	}
	f.atMost(report.Medium)
	f.Summary = fmt.Sprintf("Up to %s were neither idle nor running Go code. Blocking syscalls, cgo calls or LockOSThread hold them.", f.Cost)
	f.Fix = "Bound the calls that block. A log can't say which they are: " + getATrace
	return []*finding{f}
}
