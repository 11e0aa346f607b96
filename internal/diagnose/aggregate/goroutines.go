package aggregate

import (
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

const (
	// The runtime preempts after 10 ms. A goroutine that inherits part of a slice gets less.
	fullSlice = 5 * time.Millisecond
	// The trace does not say whether a syscall used the CPU. Those that do
	// rarely take longer than this, so only this much of each counts as busy.
	busySyscall = 50 * time.Microsecond
	// beforeTrace is the birth time of goroutines that are older than the trace.
	beforeTrace time.Duration = -1
)

type goroutine struct {
	id    uint64
	group *summary.Group
	born  time.Duration
	state exectrace.State
	since time.Duration // when it entered the state

	running, runnable, inSyscall time.Duration

	run     time.Duration // busy time since it last blocked or yielded
	slice   time.Duration // busy time since it last got a P
	request *stack        // what it last sent in this run

	site              *site // where it stopped; kept until it runs again
	stoppedAt         time.Duration
	woken             bool          // it is runnable because it was started or woken
	slicesSeen        int           // Aggregator.fullSlices when it became runnable
	spareCoreTimeSeen time.Duration // Aggregator.spareCoreTime then

	schedDelay    *summary.SchedDelay // where its next run is counted; nil for interruptions
	interruptions summary.SchedDelay
	level         level

	thread   exectrace.Thread
	handoffs int // runs in a row for which a P was handed to its thread

	worker      workerMode
	assistSince time.Duration // zero outside an assist
	assistFrom  time.Duration // its running time when the assist began
}

// addGoroutine puts a goroutine that is new to the stream in its slot.
func (a *Aggregator) addGoroutine(e *exectrace.Event) *goroutine {
	g := a.goroutines[e.G]
	if g == nil {
		g = new(goroutine)
		a.goroutines[e.G] = g
	}
	*g = goroutine{id: e.GoID, born: beforeTrace, since: a.now, thread: exectrace.NoThread}
	if g.id == mainGoroutine {
		g.group = a.mainGroup()
	}
	return g
}

func (a *Aggregator) moveGoroutine(e *exectrace.Event) {
	g := a.goroutines[e.G]
	if g == nil || g.state == exectrace.NotExist {
		g = a.addGoroutine(e)
	}
	if e.Kind == exectrace.GoStatus {
		a.applyStatus(g, e)
		return
	}

	a.addStateTime(g)
	from := g.state
	switch from {
	case exectrace.Undetermined:
		from, g.born = exectrace.NotExist, a.now
		a.assignGroup(g, e)
	case exectrace.Running:
		a.stop(g, e)
	case exectrace.Waiting:
		a.wake(g, e)
	case exectrace.Syscall:
		a.leave(g)
		g.site = nil
	case exectrace.Runnable:
		if e.To == exectrace.Running {
			a.start(g, e)
		}
	}
	a.setState(g, e.To)
	if e.To == exectrace.Runnable {
		g.woken = from == exectrace.NotExist || from == exectrace.Waiting
		g.slicesSeen, g.spareCoreTimeSeen = a.fullSlices, a.spareCoreTime
	}
	if e.To == exectrace.NotExist {
		a.end(g)
	}
}

// applyStatus handles the status that each generation gives of each goroutine.
func (a *Aggregator) applyStatus(g *goroutine, e *exectrace.Event) {
	state, at := e.To, a.stacks[e.Stack]
	a.identify(g, at)
	switch g.state {
	case state:
	case exectrace.Undetermined:
		// A status can come late in the first generation, but holds from its start.
		a.setState(g, state)
		if state != exectrace.Running {
			g.since = 0
			a.timeline.backdate(g, a.now)
		}
	default: // only if events were lost; the status is what the next ones build on
		a.addStateTime(g)
		if g.state != exectrace.Runnable {
			a.leave(g)
		}
		g.site, g.since = nil, a.now
		a.setState(g, state)
	}
	if g.site != nil || len(at.frames) == 0 {
		return
	}
	switch state {
	case exectrace.Waiting:
		a.enter(g, at, reasons[e.Reason])
	case exectrace.Syscall:
		a.enter(g, at, summary.Syscall)
	default:
		return
	}
	if g.since == 0 {
		a.backdateWaiter(g.site)
	}
}

func (a *Aggregator) setState(g *goroutine, to exectrace.State) {
	if g.state == exectrace.Running && g.worker != idleWorker {
		a.running--
	}
	if to == exectrace.Running {
		a.running++
		g.schedDelay = nil
	}
	a.timeline.move(g, to, a.now)
	g.state, g.worker = to, noWorker
}

// addStateTime adds up the time that g has been in its state.
func (a *Aggregator) addStateTime(g *goroutine) {
	spent := a.now - g.since
	switch g.state {
	case exectrace.Running:
		g.running += spent
		g.run += spent
		g.slice += spent
		if g.worker == busyWorker {
			a.run.GC.Working += spent
		}
	case exectrace.Syscall:
		g.inSyscall += spent
		busy := min(spent, busySyscall)
		g.run += busy
		g.slice += busy
		a.run.Busy += busy
	case exectrace.Runnable:
		g.runnable += spent
		g.nextSchedDelay().Delay += spent
		if g.woken && g.group != nil {
			g.group.Delay.Add(spent)
			if a.fullSlices > g.slicesSeen {
				g.group.BehindCPUBound++
			}
		}
	}
	if g.state != exectrace.Runnable { // start still needs to know when it became ready
		g.since = a.now
	}
}

func (g *goroutine) nextSchedDelay() *summary.SchedDelay {
	if g.schedDelay == nil {
		return &g.interruptions
	}
	return g.schedDelay
}

func (a *Aggregator) start(g *goroutine, e *exectrace.Event) {
	a.run.Switches++
	g.nextSchedDelay().Count++
	if g.woken && g.site != nil {
		g.site.WakeLatencyWithIdleP += a.spareCoreTime - g.spareCoreTimeSeen
	}
	a.occupyProc(g, e)
	g.since, g.slice, g.site = a.now, 0, nil
}

func (a *Aggregator) stop(g *goroutine, e *exectrace.Event) {
	if e.To == exectrace.NotExist {
		a.vacateProc(g, e, 0)
		return
	}
	at := a.stacks[e.Stack]
	a.identify(g, at)
	switch {
	case e.To == exectrace.Syscall:
		a.enter(g, at, summary.Syscall)
		if at.writesSocket {
			g.request = at
		}
		return
	case e.To == exectrace.Waiting:
		a.block(g, at, reasons[e.Reason])
	case reasons[e.Reason] == summary.Yielded:
		a.endRun(g, a.site(g, at, summary.Yielded), g.run)
		g.run = 0
	case g.slice >= fullSlice:
		a.endRun(g, a.site(g, at, summary.Preempted), g.slice)
		a.fullSlices++
		a.vacateProc(g, e, g.slice)
		return
	}
	a.vacateProc(g, e, 0)
}

func (a *Aggregator) end(g *goroutine) {
	a.addToGroup(g)
	g.group.Ended++
	if g.born != beforeTrace {
		g.group.Work.Add(g.running)
	}
}
