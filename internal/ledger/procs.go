package ledger

import (
	"time"

	"golang.org/x/exp/trace"
)

// The trace has no event for LockOSThread, but a locked goroutine has a
// signature: another thread finds it ready, and gives up its own P to the
// thread that the goroutine last ran on. Chance does that now and then, but
// not this many times in a row.
const lockedStreak = 12

type proc struct {
	stoppedAt time.Duration
	stoppedBy trace.ThreadID
	fresh     bool // it has run no goroutine since a thread took it

	vacant     bool          // awake, with no goroutine
	vacantFrom time.Duration // valid while vacant
	lastRan    time.Duration // when a goroutine last left it

	usedUp     time.Duration // the slice of the goroutine that just left, if it was preempted
	leftLocked *goroutine    // the goroutine that just left, if it is locked to its thread

	sweepSince time.Duration
}

func (b *book) proc(id trace.ProcID) *proc {
	p := b.procs[id]
	if p == nil {
		p = &proc{stoppedBy: trace.NoThread}
		b.procs[id] = p
	}
	return p
}

func (b *book) moveProc(event *trace.Event, change *trace.StateTransition) {
	from, to := change.Proc()
	p := b.proc(change.Resource.Proc())
	switch {
	case from == trace.ProcIdle && to == trace.ProcRunning:
		// A thread that returns from a syscall brings its goroutine with it.
		p.fresh, p.vacant, p.vacantFrom = true, event.Goroutine() == trace.NoGoroutine, b.now
		b.threads[event.Thread()] = struct{}{}
	case from == trace.ProcRunning && to == trace.ProcIdle:
		b.endVacancy(p)
		p.stoppedAt, p.stoppedBy, p.usedUp = b.now, event.Thread(), 0
	}
}

func (b *book) occupyProc(g *goroutine, event *trace.Event) {
	p, thread := b.proc(event.Proc()), event.Thread()
	if thread != g.thread {
		b.threads[thread] = struct{}{}
	}
	if p.fresh && thread == g.thread && p.stoppedBy != thread && p.stoppedAt >= g.since {
		g.handoffs++
	} else {
		g.handoffs = 0
	}
	gap := b.now - max(g.since, p.lastRan)
	switch {
	case g.locked():
		g.group.ThreadHandoffs++
		g.group.HandoffTime += gap
	case p.leftLocked != nil && g.since <= p.lastRan:
		p.leftLocked.group.HandoffTime += gap
	}
	b.endVacancy(p)
	g.thread, p.fresh, p.usedUp, p.leftLocked = thread, false, 0, nil
}

func (b *book) vacateProc(g *goroutine, event *trace.Event, usedUp time.Duration) {
	p := b.proc(event.Proc())
	p.vacant, p.vacantFrom, p.lastRan, p.fresh, p.usedUp = true, b.now, b.now, false, usedUp
	if g.locked() {
		p.leftLocked = g
	}
}

func (b *book) endVacancy(p *proc) {
	if p.vacant {
		b.run.Between += b.now - p.vacantFrom
	}
	p.vacant = false
}

func (g *goroutine) locked() bool { return g.handoffs >= lockedStreak && g.group != nil }
