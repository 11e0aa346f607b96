package aggregate

import (
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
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

	lastRun time.Duration // how long the goroutine that just left had kept it

	awake      bool
	current    *goroutine // nil unless one is running on it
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
		a.run.ProcStarts++
		// A thread that returns from a syscall brings its goroutine with it.
		p.fresh = true
		p.vacant, p.vacantFrom = e.G == exectrace.NoSlot, a.now
		a.seeThread(p, e.Thread)
		a.setAwake(p, true)
	case exectrace.ProcStop:
		a.endVacancy(p)
		p.stoppedAt, p.stoppedBy = a.now, e.Thread
		p.lastRun = 0
		a.setAwake(p, false)
	case exectrace.ProcStatus:
		a.setAwake(p, e.To == exectrace.Running)
	}
}

func (a *Aggregator) setAwake(p *proc, awake bool) {
	switch {
	case p.awake == awake:
	case awake:
		a.awake++
		a.lastWoken = a.now
	default:
		a.awake--
	}
	p.awake = awake
}

// saturatedFor returns how long every P has been awake.
func (a *Aggregator) saturatedFor() time.Duration {
	if a.awake < a.procCount() {
		return 0
	}
	return a.now - a.lastWoken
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
	if g.handoffs >= lockedStreak && g.group != nil {
		g.group.ThreadHandoffs++
	}
	a.endVacancy(p)
	g.thread = thread
	p.fresh = false
	p.lastRun = 0
}

func (a *Aggregator) vacateProc(g *goroutine, e *exectrace.Event) {
	p := a.proc(e.P)
	p.vacant, p.vacantFrom = true, a.now
	p.fresh = false
	p.lastRun = g.slice
}

func (a *Aggregator) endVacancy(p *proc) {
	if p.vacant {
		a.run.SchedulerTime += a.now - p.vacantFrom
	}
	p.vacant = false
}
