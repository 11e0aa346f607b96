package summary

import "slices"

// Activity says what a CPU sample was spent on.
type Activity uint8

const (
	Program    Activity = iota
	Switching           // parking, waking and finding goroutines
	Yielding            // the scheduler, entered by Gosched
	Spawning            // starting and ending goroutines, and growing their stacks
	Channels            // send, receive, select and Cond
	Locking             // Mutex and RWMutex, the uncontended path
	Contending          // spinning or queueing for a lock
	Timers
	Allocating
	Collecting
	IdleCollecting // the GC on Ps that had nothing else to do
	Syscalls
	Tracing // the cost of recording, which an untraced run does not pay
)

// markers name the functions that decide a stack's activity. The first row
// with a match anywhere in the stack wins, so causes come before their means:
// making a timer allocates, and an allocation may collect.
var markers = []struct {
	activity Activity
	prefixes []string
}{
	{Tracing, []string{
		"runtime.trace", "runtime.(*trace", "runtime.unsafeTrace", "runtime.fpTraceback", "runtime.ReadTrace",
		"runtime.readTrace", "runtime.StartTrace", "runtime.StopTrace", "runtime.sigprof",
	}},
	{IdleCollecting, []string{"runtime.gcDrainMarkWorkerIdle"}},
	{Collecting, []string{
		"runtime.gcBgMarkWorker", "runtime.gcAssist", "runtime.gcDrain", "runtime.gcStart", "runtime.gcMark",
		"runtime.bgsweep", "runtime.bgscavenge", "runtime.sweepone", "runtime.(*sweepLocked)", "runtime.(*mheap).reclaim",
		"runtime.wbBuf", "runtime.gcWriteBarrier", "gcWriteBarrier", "runtime.bulkBarrier", "runtime._GC",
	}},
	{Timers, slices.Concat(TimerMakers, []string{
		"time.(*Timer).", "time.(*Ticker).", "time.Sleep", "time.sendTime", "time.goFunc", "context.(*timerCtx).cancel",
		"runtime.(*timer).", "runtime.(*timers).run", "runtime.(*timers).adjust", "runtime.(*timers).cleanHead",
		"runtime.blockTimerChan", "runtime.unblockTimerChan", "runtime.resetForSleep",
		"runtime.runtimer", "runtime.adjusttimers", "runtime.clearDeletedTimers",
	})},
	{Spawning, []string{"runtime.newproc", "runtime.goexit0", "runtime.goexit1", "runtime.gdestroy", "runtime.copystack"}},
	{
		Allocating, []string{
			"runtime.mallocgc", "runtime.newobject", "runtime.makeslice", "runtime.growslice", "runtime.(*mheap).alloc",
		},
	},
	{Contending, []string{
		"sync.(*Mutex).lockSlow", "sync.(*Mutex).unlockSlow", "internal/sync.(*Mutex).lockSlow",
		"internal/sync.(*Mutex).unlockSlow",
		"sync.(*RWMutex).rUnlockSlow", "sync.runtime_SemacquireRWMutex",
	}},
	{Yielding, []string{"runtime.gosched_m", "runtime.Gosched"}},
	{Switching, []string{
		"runtime.schedule", "runtime.park_m", "runtime.gopark", "runtime.goready", "runtime.ready", "runtime.wakep",
		"runtime.mcall", "runtime.gopreempt_m", "runtime.goschedImpl", "runtime.sysmon", "runtime.exitsyscall0",
		"runtime.exitsyscallNoP", "runtime.handoffp", "runtime.coroswitch", "runtime.gogo", "gogo",
	}},
	{Channels, []string{
		"runtime.chansend", "runtime.chanrecv", "runtime.select", "runtime.closechan", "sync.(*Cond).",
	}},
	{Locking, LockCalls},
	{Syscalls, []string{
		"syscall.Syscall", "syscall.RawSyscall", "syscall.syscall", "syscall.rawSyscall", "syscall.rawVforkSyscall",
		"internal/runtime/syscall", "runtime/internal/syscall", "runtime.syscall",
	}},
}

// TimerMakers are the prefixes of the functions that make a new timer.
var TimerMakers = []string{
	"time.After", "time.NewTimer", "time.NewTicker", "time.Tick", "time.newTimer", "context.WithTimeout",
	"context.WithDeadline",
}

// LockCalls are the prefixes of the methods of Mutex and RWMutex.
var LockCalls = []string{"sync.(*Mutex).", "sync.(*RWMutex).", "internal/sync.(*Mutex)."}

// Activity classifies the stack of a CPU sample.
func (s Stack) Activity() Activity {
	if slices.ContainsFunc(s, Frame.Tooling) {
		return Tracing
	}
	// These only share the tracer's prefix: runtime.Caller and runtime.Stack call them too.
	s = slices.DeleteFunc(slices.Clone(s), func(f Frame) bool { return f.Is("runtime.traceback") })
	for _, row := range markers {
		if s.Has(row.prefixes...) {
			return row.activity
		}
	}
	return Program
}
