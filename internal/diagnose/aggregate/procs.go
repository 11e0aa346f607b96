package aggregate

import (
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// The trace has no event for LockOSThread, but a locked goroutine has a
// signature: another thread finds it ready, and gives up its own P to the
// thread that the goroutine last ran on. Chance does that now and then, but
// not this many times in a row.
const lockedStreak = 12

type proc struct {
	thread    exectrace.Thread // the last to have it
	stoppedAt time.Duration
	stoppedBy exectrace.Thread
	fresh     bool // it has run no goroutine since a thread took it

	vacant     bool          // awake, with no goroutine
	vacantFrom time.Duration // valid while vacant
	lastRan    time.Duration // when a goroutine last left it

	usedUp     time.Duration  // the slice of the goroutine that just left, if it was preempted
	leftLocked *summary.Group // that of the goroutine that just left, if it is locked to its thread

	sweepSince time.Duration
}

func (a *Aggregator) proc(id exectrace.Proc) *proc {
	index := max(int(id)+1, 0)
	for len(a.procs) <= index {
		a.procs = append(a.procs, &proc{thread: exectrace.NoThread, stoppedBy: exectrace.NoThread})
	}
	return a.procs[index]
}

func (a *Aggregator) moveProc(e *exectrace.Event) {
	switch p := a.proc(e.P); e.Kind {
	case exectrace.ProcStart:
		// A thread that returns from a syscall brings its goroutine with it.
		p.fresh = true
		p.vacant, p.vacantFrom = e.G == exectrace.NoSlot, a.now
		a.seeThread(p, e.Thread)
	case exectrace.ProcStop:
		a.endVacancy(p)
		p.stoppedAt, p.stoppedBy = a.now, e.Thread
		p.usedUp = 0
	}
}

func (a *Aggregator) seeThread(p *proc, thread exectrace.Thread) {
	if p.thread != thread {
		p.thread, a.threads[thread] = thread, struct{}{}
	}
}

func (a *Aggregator) occupyProc(g *goroutine, e *exectrace.Event) {
	p, thread := a.proc(e.P), e.Thread
	a.seeThread(p, thread)
	if p.fresh && thread == g.thread && p.stoppedBy != thread && p.stoppedAt >= g.since {
		g.handoffs++
	} else {
		g.handoffs = 0
	}
	gap := a.now - max(g.since, p.lastRan)
	switch {
	case g.locked():
		g.group.ThreadHandoffs++
		g.group.HandoffTime += gap
	case p.leftLocked != nil && g.since <= p.lastRan:
		p.leftLocked.HandoffTime += gap
	}
	a.endVacancy(p)
	g.thread = thread
	p.fresh = false
	p.usedUp = 0
	p.leftLocked = nil
}

func (a *Aggregator) vacateProc(g *goroutine, e *exectrace.Event, usedUp time.Duration) {
	p := a.proc(e.P)
	p.vacant, p.vacantFrom = true, a.now
	p.lastRan = a.now
	p.fresh = false
	p.usedUp = usedUp
	if g.locked() {
		p.leftLocked = g.group
	}
}

func (a *Aggregator) endVacancy(p *proc) {
	if p.vacant {
		a.run.SchedulerTime += a.now - p.vacantFrom
	}
	p.vacant = false
}

func (g *goroutine) locked() bool { return g.handoffs >= lockedStreak && g.group != nil }
