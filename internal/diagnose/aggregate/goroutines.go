package aggregate

import (
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/wakegraph"
)

const (
	// The runtime preempts after 10 ms. A goroutine that inherits part of a slice gets less.
	fullSlice = 5 * time.Millisecond
	// beforeTrace is the birth time of goroutines that are older than the trace.
	beforeTrace time.Duration = -1
)

type goroutine struct {
	group *group
	site  *site         // where it stopped; kept until it runs again
	since time.Duration // when its current segment began
	id    wakegraph.GoID
	slot  exectrace.Slot
	p     exectrace.Proc
	state exectrace.State
	level level

	worker            workerMode
	assisting, active bool
	woken             bool             // it is runnable because it was started or woken
	transfer          summary.Transfer // of its last syscall, unless it has blocked since
	handoffs          int32            // runs in a row for which a P was handed to its thread
	thread            exectrace.Thread

	born                         time.Duration
	running, runnable, inSyscall time.Duration
	run                          time.Duration // busy time since it last blocked or yielded
	slice                        time.Duration // busy time since it last got a P
	request                      *stack        // what it last sent in this run
	lastWait                     *site         // unless it has done something since

	turn turn
	// timerSite is where a timer last woke it, at timerFired.
	timerSite  *site
	timerFired time.Duration
}

// addGoroutine puts a goroutine that is new to the stream in its slot.
func (a *Aggregator) addGoroutine(e *exectrace.Event) *goroutine {
	g := a.goroutines[e.G]
	if g == nil {
		g = new(goroutine)
		a.goroutines[e.G] = g
	}
	*g = goroutine{
		id: wakegraph.GoID(e.GoID), slot: e.G, born: beforeTrace, since: a.now,
		p: exectrace.NoProc, thread: exectrace.NoThread,
	}
	if e.GoID == mainGoroutine {
		a.join(g, a.mainGroup())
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
	from := g.state
	switch from {
	case exectrace.Undetermined:
		a.create(g, e)
	case exectrace.Running:
		a.stop(g, e)
	case exectrace.Waiting:
		a.wake(g, e)
	case exectrace.Syscall:
		a.endSyscall(g, e)
	case exectrace.Runnable:
		a.start(g, e)
	}
	a.setState(g, e)
	g.woken = from == exectrace.Undetermined || from == exectrace.Waiting
	if e.To == exectrace.NotExist {
		a.end(g)
	}
}

// applyStatus handles the status that each generation gives of each goroutine.
func (a *Aggregator) applyStatus(g *goroutine, e *exectrace.Event) {
	at := a.stacks[e.Stack]
	a.identify(g, at)
	switch g.state {
	case e.To:
	case exectrace.Undetermined:
		// A status can come late in the first generation, but holds from its start.
		a.setState(g, e)
		if e.To != exectrace.Running {
			g.since = 0
			a.timeline.backdate(g, a.now)
		}
	default: // only if events were lost; the status is what the next ones build on
		a.endState(g)
		g.site = nil
		a.setState(g, e)
	}
	if g.site == nil && len(at.frames) > 0 && (e.To == exectrace.Waiting || e.To == exectrace.Syscall) {
		reason := summary.Syscall
		if e.To == exectrace.Waiting {
			reason = reasons[e.Reason]
		}
		a.enter(g, at, reason)
		a.backdateWaiter(g)
	}
	a.setActive(g, g.state != exectrace.Waiting || g.site != nil && g.site.staysActive)
}

func (a *Aggregator) setState(g *goroutine, e *exectrace.Event) {
	if g.state == exectrace.Running {
		a.proc(g.p).current = nil
		if g.worker != idleWorker {
			a.running--
		}
	}
	if e.To == exectrace.Running {
		a.running++
		g.p = e.P
		a.proc(e.P).current = g
	}
	a.timeline.move(g, e.To, a.now)
	g.state, g.worker = e.To, noWorker
}

func (a *Aggregator) create(g *goroutine, e *exectrace.Event) {
	g.born = a.now
	a.assignGroup(g, e)
	var by wakegraph.GoID
	if creator := a.goroutines[e.By]; creator != nil {
		by, creator.lastWait = creator.id, nil
		a.delegate(creator, g, g.group.start)
	}
	g.since = 0
	a.endSegment(g, wakegraph.Unborn, g.group.start, by)
	if e.To == exectrace.Runnable {
		g.site = g.group.start
		a.setActive(g, true)
	}
}

// start ends g's wait for a P.
func (a *Aggregator) start(g *goroutine, e *exectrace.Event) {
	a.run.Switches++
	a.occupyProc(g, e)
	g.p = e.P
	a.endRunnable(g).SchedDelay.Count++
	g.slice, g.site = 0, nil
}

// endRunnable adds up the time that g has been runnable, and returns the site that it is counted at.
func (a *Aggregator) endRunnable(g *goroutine) *site {
	at := g.site
	if at == nil {
		at = a.interruptedSite(g)
	}
	delay := a.now - g.since
	g.runnable += delay
	at.SchedDelay.Delay += delay
	if g.woken {
		at.Group.Delay.Add(delay)
	}
	a.endSegment(g, wakegraph.Runnable, at, 0)
	return at
}

// endRunning adds up the time that g has been running.
func (a *Aggregator) endRunning(g *goroutine) {
	spent := a.now - g.since
	g.running += spent
	g.run += spent
	g.slice += spent
	state := wakegraph.Running
	if g.assisting || g.worker == busyWorker {
		a.run.GC.Working += spent
		state = wakegraph.Assisting
	}
	if g.worker == idleWorker { // it keeps nobody from the P, and nobody waits for it
		g.since = a.now
	}
	a.endSegment(g, state, a.groupFor(g).start, 0)
}

func (a *Aggregator) stop(g *goroutine, e *exectrace.Event) {
	at := a.stacks[e.Stack]
	a.identify(g, at)
	a.endRunning(g)
	switch reason := reasons[e.Reason]; {
	case e.To == exectrace.NotExist:
	case e.To == exectrace.Syscall:
		a.beginSyscall(g, at)
		return
	case e.To == exectrace.Waiting:
		a.block(g, at, reason)
	case reason == summary.Yielded:
		g.site = a.site(g, at, summary.Yielded)
		a.countStop(g.site, g.run)
		g.run = 0
	case g.slice >= fullSlice:
		g.site = a.site(g, at, summary.Preempted)
		a.countStop(g.site, g.slice)
	}
	a.vacateProc(g, e)
}

func (a *Aggregator) beginSyscall(g *goroutine, at *stack) {
	a.enter(g, at, summary.Syscall)
	if at.transfer != summary.NoTransfer && at.transfer == g.transfer {
		g.site.Repeats++
	}
	g.transfer = at.transfer
	if at.writesSocket {
		g.request, g.lastWait = at, nil
	}
}

func (a *Aggregator) endSyscall(g *goroutine, e *exectrace.Event) {
	spent := a.now - g.since
	busy := min(spent, summary.BusySyscall)
	g.inSyscall += spent
	g.run += busy
	g.slice += busy
	a.run.Busy += busy
	a.leave(g)
	if e.To != exectrace.Running || e.P != g.p {
		g.p = exectrace.NoProc
	}
	a.endSegment(g, wakegraph.InSyscall, a.siteFor(g), 0)
	if e.To != exectrace.Runnable {
		g.site = nil
	}
}

// endState ends whatever state g is in, with no event to say how.
func (a *Aggregator) endState(g *goroutine) {
	switch g.state {
	case exectrace.Running:
		a.endRunning(g)
	case exectrace.Runnable:
		a.endRunnable(g)
	case exectrace.Syscall:
		g.inSyscall += a.now - g.since
		a.dequeue(g)
		a.endSegment(g, wakegraph.InSyscall, a.siteFor(g), 0)
	case exectrace.Waiting:
		a.dequeue(g)
		a.endSegment(g, wakegraph.Waiting, a.siteFor(g), 0)
	}
}

func (a *Aggregator) end(g *goroutine) {
	a.endTurn(g, a.now)
	a.addToGroup(g)
	g.group.Ended++
	if g.born != beforeTrace {
		g.group.Work.Add(g.running)
	}
}
