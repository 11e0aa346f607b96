package aggregate

import (
	"time"

	"golang.org/x/exp/trace"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// The trace has no event for LockOSThread, but a locked goroutine has a
// signature: another thread finds it ready, and gives up its own P to the
// thread that the goroutine last ran on. Chance does that now and then, but
// not this many times in a row.
const lockedStreak = 12

type proc struct {
	thread    threadID // the last to have it
	stoppedAt time.Duration
	stoppedBy threadID
	fresh     bool // it has run no goroutine since a thread took it

	vacant     bool          // awake, with no goroutine
	vacantFrom time.Duration // valid while vacant
	lastRan    time.Duration // when a goroutine last left it

	usedUp     time.Duration  // the slice of the goroutine that just left, if it was preempted
	leftLocked *summary.Group // that of the goroutine that just left, if it is locked to its thread

	sweepSince time.Duration
}

func (b *book) proc(id int16) *proc {
	index := max(int(id)+1, 0)
	for len(b.procs) <= index {
		b.procs = append(b.procs, &proc{thread: noThread, stoppedBy: noThread})
	}
	return b.procs[index]
}

func (b *book) moveProc(s *step) {
	switch p := b.proc(int16(s.subject)); s.kind {
	case procStarts:
		// A thread that returns from a syscall brings its goroutine with it.
		p.fresh, p.vacant, p.vacantFrom = true, s.actor == trace.NoGoroutine, b.now
		b.seeThread(p, s.thread)
	case procStops:
		b.endVacancy(p)
		p.stoppedAt, p.stoppedBy, p.usedUp = b.now, s.thread, 0
	}
}

func (b *book) seeThread(p *proc, thread threadID) {
	if p.thread != thread {
		p.thread, b.threads[thread] = thread, struct{}{}
	}
}

func (b *book) occupyProc(g *goroutine, s *step) {
	p, thread := b.proc(s.proc), s.thread
	b.seeThread(p, thread)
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
		p.leftLocked.HandoffTime += gap
	}
	b.endVacancy(p)
	g.thread, p.fresh, p.usedUp, p.leftLocked = thread, false, 0, nil
}

func (b *book) vacateProc(g *goroutine, s *step, usedUp time.Duration) {
	p := b.proc(s.proc)
	p.vacant, p.vacantFrom, p.lastRan, p.fresh, p.usedUp = true, b.now, b.now, false, usedUp
	if g.locked() {
		p.leftLocked = g.group
	}
}

func (b *book) endVacancy(p *proc) {
	if p.vacant {
		b.run.Between += b.now - p.vacantFrom
	}
	p.vacant = false
}

func (g *goroutine) locked() bool { return g.handoffs >= lockedStreak && g.group != nil }
