package exectrace

import "github.com/schedscope/schedscope/internal/diagnose/summary"

// Reason says why a goroutine stopped. It is the runtime's word, made more exact by the stack.
type Reason uint8

// The reasons from Send on are waits of the program's own making.
const (
	NoReason  Reason = iota
	Preempted        // still runnable
	Yielded          // still runnable, after runtime.Gosched
	// Coroutine marks the GoCreate of an iter.Pull goroutine, and all three events of a switch:
	// the GoUnblock of the next goroutine, the GoBlock or GoExit of this one, and the GoStart of the next.
	Coroutine
	Suspended // held while the GC scans its stack
	GCWait    // for assist credit, or for a GC phase to start or end
	Runtime   // any other wait inside the runtime, such as an idle GC worker's

	Send
	Receive
	Select
	Cond
	Lock // a Mutex, an RWMutex, or the lock of a file or socket
	WaitGroup
	Network
	Sleep
	Forever // a nil channel or an empty select
)

// anySync stands for the runtime's "sync" until a stack says which kind it is.
const anySync = Forever + 1

var reasonNames = [...]string{
	NoReason: "", Preempted: "preempted", Yielded: "Gosched", Coroutine: "coroutine", Suspended: "GC stack scan",
	GCWait: "GC", Runtime: "runtime", Send: "chan send", Receive: "chan receive", Select: "select", Cond: "Cond",
	Lock: "lock", WaitGroup: "WaitGroup", Network: "network", Sleep: "sleep", Forever: "forever",
}

func (r Reason) String() string { return reasonNames[r] }

// Blocks reports whether the program's own code parked the goroutine.
func (r Reason) Blocks() bool { return r >= Send }

// stopReason translates the runtime's word for why a goroutine that is still runnable stopped.
func stopReason(word string) Reason {
	if word == "runtime.Gosched" {
		return Yielded
	}
	return Preempted
}

// blockReason translates the runtime's word for a wait. The result has to go through stackReasons.refine.
func blockReason(word string) Reason {
	switch word {
	case "chan send":
		return Send
	case "chan receive":
		return Receive
	case "select":
		return Select
	case "sync.(*Cond).Wait":
		return Cond
	case "sync":
		return anySync
	case "network":
		return Network
	case "sleep":
		return Sleep
	case "forever":
		return Forever
	case "preempted":
		return Suspended
	case "GC mark assist wait for work", "wait until GC ends", "GC weak to strong wait":
		return GCWait
	}
	return Runtime
}

// stackReasons is what a stack says about a wait in it.
type stackReasons struct {
	borrowed Reason // set if the runtime is using the goroutine, so that the wait is not the program's
	sync     Reason // what "sync" means here
	implied  Reason // for a status, which has no word for it
}

func (s stackReasons) refine(reason Reason) Reason {
	switch {
	case s.borrowed != NoReason && reason.Blocks():
		return s.borrowed
	case reason == anySync:
		return s.sync
	}
	return reason
}

func reasonsOf(stack summary.Stack) stackReasons {
	s := stackReasons{sync: Runtime}
	switch {
	case stack.Has("runtime.gcStart", "runtime.gcMarkDone"):
		s.borrowed = GCWait
	case stack.Has("runtime.stopTheWorld", "runtime.sigenable", "runtime.sigdisable"):
		s.borrowed = Runtime
	}
	switch {
	case stack.Has(summary.LockCalls...), stack.Has("internal/poll.(*fdMutex)."):
		s.sync = Lock
	case stack.Has("sync.(*WaitGroup)."):
		s.sync = WaitGroup
	}
	if len(stack) > 0 {
		s.implied = s.refine(impliedReason(stack))
	}
	return s
}

func impliedReason(stack summary.Stack) Reason {
	switch {
	case stack.Has("runtime.chansend"):
		return Send
	case stack.Has("runtime.chanrecv"):
		return Receive
	case stack.Has("runtime.selectgo"):
		return Select
	case stack.Has("runtime.block"):
		return Forever
	case stack.Has("internal/poll.runtime_pollWait"):
		return Network
	case stack.Has("time.Sleep"):
		return Sleep
	case stack.Has("sync.runtime_notifyListWait"):
		return Cond
	case stack.Has("runtime.coroswitch"):
		return Coroutine
	case stack.Has("runtime.gcParkAssist", "runtime.gcWaitOnMark"):
		return GCWait
	}
	return anySync
}
