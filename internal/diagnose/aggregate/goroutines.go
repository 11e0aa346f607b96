package aggregate

import (
	"time"

	"golang.org/x/exp/trace"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

const (
	// The runtime preempts after 10 ms. A goroutine that inherits part of a slice gets less.
	fullSlice = 5 * time.Millisecond
	// The trace does not say whether a syscall used the CPU. Those that do
	// rarely take longer than this, so only this much of each counts as busy.
	busySyscall = 50 * time.Microsecond
	// unborn is the birth time of goroutines that are older than the trace.
	unborn time.Duration = -1
)

type goroutine struct {
	id    trace.GoID
	group *summary.Group
	born  time.Duration
	state trace.GoState
	since time.Duration // when it entered the state

	running, runnable, inSyscall time.Duration

	turn    time.Duration // busy time since it last blocked or yielded
	slice   time.Duration // busy time since it last got a P
	request *stack        // what it last sent in this turn

	site       *site // where it stopped; kept until it runs again
	stoppedAt  time.Duration
	woken      bool          // it is runnable because it was started or woken
	slicesSeen int           // book.fullSlices when it became runnable
	roomySeen  time.Duration // book.roomy then

	resumes       *summary.Resumes // the account of its next turn; nil for interruptions
	interruptions summary.Resumes
	level         level

	thread   threadID
	handoffs int // runs in a row for which a P was handed to its thread

	worker      workerMode
	assistSince time.Duration // zero outside an assist
	assistFrom  time.Duration // its running time when the assist began
}

func (b *book) moveGoroutine(s *step) {
	id := trace.GoID(s.subject)
	g := b.goroutines.get(id)
	if g == nil {
		g = b.goroutines.add(goroutine{id: id, born: unborn, since: b.now, thread: noThread})
		if id == mainGoroutine {
			g.group = b.mainGroup()
		}
	}
	if s.kind == goroutineRestated {
		b.restate(g, s.to, b.stacks[s.stack])
		return
	}

	b.spend(g)
	from := g.state
	switch from {
	case trace.GoUndetermined, trace.GoNotExist:
		from, g.born = trace.GoNotExist, b.now
		b.enrol(g, s)
	case trace.GoRunning:
		b.stop(g, s)
	case trace.GoWaiting:
		b.wake(g, s)
	case trace.GoSyscall:
		b.leave(g)
		g.site = nil
	case trace.GoRunnable:
		if s.to == trace.GoRunning {
			b.start(g, s)
		}
	}
	b.setState(g, s.to)
	if s.to == trace.GoRunnable {
		g.woken = from == trace.GoNotExist || from == trace.GoWaiting
		g.slicesSeen, g.roomySeen = b.fullSlices, b.roomy
	}
	if s.to == trace.GoNotExist {
		b.end(g)
	}
}

// restate handles the status that each generation gives of each goroutine.
func (b *book) restate(g *goroutine, state trace.GoState, at *stack) {
	b.identify(g, at)
	switch g.state {
	case state:
	case trace.GoUndetermined:
		// A status can come late in the first generation, but holds from its start.
		b.setState(g, state)
		if state != trace.GoRunning {
			g.since = 0
			b.timeline.backdate(g, b.now)
		}
	default: // only if events were lost; the status is what the next ones build on
		b.spend(g)
		if g.state != trace.GoRunnable {
			b.leave(g)
		}
		g.site, g.since = nil, b.now
		b.setState(g, state)
	}
	if g.site != nil || len(at.frames) == 0 {
		return
	}
	switch state {
	case trace.GoWaiting:
		b.enter(g, at, at.parkedReason())
	case trace.GoSyscall:
		b.enter(g, at, summary.Syscall)
	}
}

func (b *book) setState(g *goroutine, to trace.GoState) {
	if g.state == trace.GoRunning && g.worker != idleWorker {
		b.running--
	}
	if to == trace.GoRunning {
		b.running++
		g.resumes = nil
	}
	b.timeline.move(g, to, b.now)
	g.state, g.worker = to, noWorker
}

// spend books the time that g has been in its state.
func (b *book) spend(g *goroutine) {
	spent := b.now - g.since
	switch g.state {
	case trace.GoRunning:
		g.running += spent
		g.turn += spent
		g.slice += spent
		if g.worker == busyWorker {
			b.run.GC.Working += spent
		}
	case trace.GoSyscall:
		g.inSyscall += spent
		busy := min(spent, busySyscall)
		g.turn += busy
		g.slice += busy
		b.run.Busy += busy
	case trace.GoRunnable:
		g.runnable += spent
		g.nextTurn().Delay += spent
		if g.woken && g.group != nil {
			g.group.Delay.Add(spent)
			if b.fullSlices > g.slicesSeen {
				g.group.BehindHogs++
			}
		}
	}
	if g.state != trace.GoRunnable { // start still needs to know when it became ready
		g.since = b.now
	}
}

func (g *goroutine) nextTurn() *summary.Resumes {
	if g.resumes == nil {
		return &g.interruptions
	}
	return g.resumes
}

func (b *book) start(g *goroutine, s *step) {
	b.run.Switches++
	g.nextTurn().Count++
	if g.woken && g.site != nil {
		g.site.Unqueued += b.roomy - g.roomySeen
	}
	b.occupyProc(g, s)
	g.since, g.slice, g.site = b.now, 0, nil
}

func (b *book) stop(g *goroutine, s *step) {
	if s.to == trace.GoNotExist {
		b.vacateProc(g, s, 0)
		return
	}
	at := b.stacks[s.stack]
	b.identify(g, at)
	switch {
	case s.to == trace.GoSyscall:
		b.enter(g, at, summary.Syscall)
		if at.writesSocket {
			g.request = at
		}
		return
	case s.to == trace.GoWaiting:
		b.block(g, at, s.reason())
	case s.reason() == summary.Yielded:
		b.endTurn(g, b.site(g, at, summary.Yielded), g.turn)
		g.turn = 0
	case g.slice >= fullSlice:
		b.endTurn(g, b.site(g, at, summary.Preempted), g.slice)
		b.fullSlices++
		b.vacateProc(g, s, g.slice)
		return
	}
	b.vacateProc(g, s, 0)
}

func (b *book) end(g *goroutine) {
	b.retire(g)
	g.group.Ended++
	if g.born != unborn {
		g.group.Work.Add(g.running)
	}
	b.goroutines.remove(g)
}
