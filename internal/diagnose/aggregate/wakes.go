package aggregate

import (
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/wakegraph"
)

// maxLateness is two time slices. By then the runtime has preempted a goroutine and polled the network.
const maxLateness = 20 * time.Millisecond

type edge struct {
	summary.Wake
	lastRun time.Duration // when the waker's run began
}

// wake ends g's wait.
func (a *Aggregator) wake(g *goroutine, e *exectrace.Event) {
	a.leave(g)
	a.setActive(g, true)
	s := a.siteFor(g)
	// A timer or the poller can fire on a thread that has a goroutine, which is then no waker.
	waker := a.goroutines[e.By]
	switch {
	case !s.Reason.Blocks() && len(s.Stack) > 0:
		a.endSegment(g, wakegraph.Waiting, s, 0)
		return
	case waker == nil, s.Reason == summary.Sleep, s.Reason == summary.Network:
		if !s.staysActive && s.Wait.Count == 1 {
			a.markTimed(s)
		}
		a.wakeFromOutside(g, s, e.P)
		return
	}
	at := a.stacks[e.ByStack]
	a.identify(waker, at)
	if waker.group == nil || waker.group.System {
		a.endSegment(g, wakegraph.Waiting, s, 0)
		return
	}
	s.onlyTimed = false
	if s.Reason != summary.Lock {
		waker.lastWait = nil
	}
	if s.Reason.HandsOver() && s.Reason != summary.Send {
		waker.request = at
		a.delegate(waker, g, s)
	}
	by := s.edge(sampleKey{&waker.group.Group, at})
	if by.lastRun != waker.since {
		by.Runs++
		by.lastRun = waker.since
	}
	by.Count++
	by.Wait += a.now - g.since
	a.endSegment(g, wakegraph.Waiting, s, waker.id)
}

func (s *site) edge(key sampleKey) *edge {
	if s.lastEdge != nil && s.lastKey == key {
		return s.lastEdge
	}
	e := s.wakes[key]
	if e == nil {
		if s.wakes == nil {
			s.wakes = map[sampleKey]*edge{}
		}
		e = &edge{Wake: summary.Wake{Group: key.group, Stack: key.stack.frames}, lastRun: -1}
		s.wakes[key] = e
		s.Wakes = append(s.Wakes, &e.Wake)
	}
	s.lastKey, s.lastEdge = key, e
	return e
}

// wakeFromOutside ends a wait for a timer or the network, and with it the goroutine's turn.
func (a *Aggregator) wakeFromOutside(g *goroutine, s *site, p exectrace.Proc) {
	a.endTurn(g, g.since)
	due := a.now - a.lateness(g, s, p)
	g.p = p
	a.addSegment(g, due, wakegraph.Waiting, s, 0)
	a.endSegment(g, wakegraph.Late, s, 0)
	if s.Group.System || !s.Reason.Blocks() {
		return
	}
	g.turn = turn{s, due, maxDelegates}
	if s.Reason != summary.Network &&
		(s.Reason != summary.Sleep || g.timerSite == nil || g.timerSite.Reason == summary.Sleep) {
		if g.timerSite == s {
			s.Period.Add(a.now - g.timerFired)
		}
		g.timerSite, g.timerFired = s, a.now
	}
}

// lateness estimates how long ago a wait should have ended. A trace has only the moment when a P noticed, and
// no P looks while it runs a goroutine.
func (a *Aggregator) lateness(g *goroutine, s *site, p exectrace.Proc) time.Duration {
	saturated := a.saturatedFor()
	if saturated < wakegraph.LongRun {
		return 0
	}
	wait := a.now - g.since
	late := wait - s.Wait.Quantile(0.5)
	if s.Reason != summary.Network {
		// Where it is always late, so is the median. It fell due at some time in the run that has just ended.
		late = max(late, min(a.proc(p).lastRun, wait)/2)
	}
	return max(min(late, saturated, maxLateness), 0)
}
