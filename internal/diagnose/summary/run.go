// Package summary holds the plain totals that a recording is summed into and
// that rules read. Their size follows the number of distinct stacks, never the
// number of events.
package summary

import "time"

// BusySyscall is how much of a syscall counts as work on a core. The trace does not say
// whether one used the CPU, and those that do rarely take longer.
const BusySyscall = 50 * time.Microsecond

// Run is everything that is known about one recording.
type Run struct {
	Duration time.Duration
	Procs    int   // GOMAXPROCS; if it changed, the value that held longest
	Cores    int   // the most CPUs that it could use at once; zero if unknown
	Switches int64 // moves from runnable to running, the runtime's own included
	Threads  int   // OS threads that ran Go code or sat in a syscall

	// Busy is the time that Ps spent on goroutines, summed over Ps.
	Busy time.Duration
	// SchedulerTime is the time that Ps were awake with no goroutine: switching, or looking for work.
	SchedulerTime time.Duration
	// ProcStarts counts the times that an idle P was woken.
	ProcStarts int64
	// PeakSyscalls is the most goroutines of the program that were in a syscall at once.
	PeakSyscalls int

	Groups  []*Group
	Sites   []*Site // by ID
	Samples []Sample
	GC      GC
	Slots   []Slot
}

// OnCores returns how many of so many Ps can really run at once.
func (r *Run) OnCores(procs int) int {
	if r.Cores > 0 {
		return min(procs, r.Cores)
	}
	return procs
}

// Group is the goroutines that were started from one stack. Those that are
// older than the recording are grouped by their outermost function.
type Group struct {
	Entry    Frame  // the function that they run; zero if none was ever seen
	Creation Stack  // the go statement; nil if it was not recorded
	Parent   *Group // who started the first of them
	Main     bool   // the main goroutine
	System   bool   // the runtime's, the tracer's or the probe's

	Count     int // goroutines seen
	Ended     int
	PeakAlive int

	Running   time.Duration
	Runnable  time.Duration
	InSyscall time.Duration
	Activity  GroupActivity

	// Start counts the go statements as its stops, and the first runs as its SchedDelay.
	Start *Site
	// Work is the running time of each goroutine that both started and ended in the recording.
	Work Histogram
	// Delay is each wait in a run queue after being started or woken.
	Delay Histogram
	// ThreadHandoffs counts the times that a P changed threads to run one of
	// these goroutines on the thread that it is locked to.
	ThreadHandoffs int
}

// GroupActivity describes how many of a group's goroutines were active: not waiting for another goroutine to give
// them something to do. A burst lasts from when one becomes active until none is.
type GroupActivity struct {
	Time  time.Duration // with at least one active
	Total time.Duration // summed over goroutines
	// Uneven is the time that would be saved if those still active shared their work with the cores that the
	// burst had used.
	Uneven time.Duration
	// Tail is the time in which only the last quarter of a burst's goroutines were active, weighted by the share
	// that had finished.
	Tail time.Duration
}

// Site is one place where the goroutines of one group stop running, for one reason.
type Site struct {
	ID     int32
	Group  *Group
	Stack  Stack // empty for the preemptions that come early in a time slice
	Reason Reason
	// AwaitsServer is as for Stack.
	AwaitsServer bool

	Ran   Histogram // how long the goroutine had run before each stop
	Wait  Histogram // each wait that ended
	Queue Queue
	Wakes []*Wake // who ended the waits; timers and the network are not here
	// LastEnded is when a wait here last ended.
	LastEnded time.Duration
	// Period is the time from one timer's firing here to the same goroutine's next.
	Period Histogram

	// Stops counts what Ran does. Waiting has the span of each wait, whether or not it ended, but for brief syscalls.
	Stops, Waiting TimeSeries
	// SchedDelay are the runs that followed a stop here.
	SchedDelay SchedDelay

	// Requests counts the stops that came after sending something, to a socket
	// or to another goroutine, and Request is the last such send.
	Requests int
	Request  Stack
	// Repeats counts the waits that followed one at the same site, with no goroutine woken or started and no
	// socket written between. Waiting for a lock, and handing one on, don't count.
	// For syscalls, it counts the reads that followed a read and the writes that followed a write, with no wait between.
	Repeats int

	Stuck Stuck
}

// Queue describes the goroutines that wait at a site together. A wait that
// never ends counts up to the end of the recording.
type Queue struct {
	Peak     int           // most waiters at once
	Total    time.Duration // waiting, summed over waiters
	Occupied time.Duration // time with at least one waiter
	// Squared is Total with each waiter's time weighted by the queue's length.
	Squared float64
}

// Length is the mean length of the queue, as its waiters saw it.
func (q Queue) Length() float64 { return q.Squared / float64(max(q.Total, 1)) }

// Wake is an edge from the code that woke a goroutine to the site where it waited.
type Wake struct {
	Group *Group
	Stack Stack
	Count int
	Runs  int // the waker's runs in which it did so; far fewer than Count means broadcasts
	Wait  time.Duration
}

// Broadcasts reports whether the wake is by a Cond's Broadcast or by closing a channel, which wake every waiter.
// The stack of a close starts at its caller, with no frame of the runtime's.
func (w *Wake) Broadcasts() bool {
	return len(w.Stack) > 0 &&
		(!w.Stack[0].Is("runtime.", "sync.", "internal/") || w.Stack[0].Is("runtime.closechan", "sync.(*Cond).Broadcast"))
}

// Periods is the number of equal parts in which Stuck divides a recording.
const Periods = 10

// Stuck describes the goroutines that were still at a site when the recording ended.
type Stuck struct {
	For Histogram // how long each had been there
	// Born counts them by the part of the recording in which they were started.
	// Those that are older than the recording are left out.
	Born [Periods]int
	// Waiting has the span of each one's wait.
	Waiting TimeSeries
}

// Sample is the CPU profile's count for one stack in one group.
type Sample struct {
	Group    *Group // nil if no goroutine was on the thread
	Stack    Stack
	Activity Activity
	Count    int
	When     TimeSeries
}

// GC is what the GC did.
type GC struct {
	Cycles    int
	Paused    time.Duration // wall time with the world stopped for it
	Working   time.Duration // time of Ps in mark workers, assists and sweeping; idle Ps' help is left out
	Allocated uint64        // bytes, from the growth of the heap
	// Triggers are the stacks that started a cycle or were made to assist one.
	// They are a sample of allocations, weighted by size.
	Triggers []Sample
}

// Woken counts the waits that another goroutine ended.
func (s *Site) Woken() int {
	total := 0
	for _, wake := range s.Wakes {
		total += wake.Count
	}
	return total
}

// External counts the waits that a timer or the network ended.
func (s *Site) External() int {
	if !s.Reason.Blocks() {
		return 0
	}
	return s.Wait.Count - s.Woken()
}
