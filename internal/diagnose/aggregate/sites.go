package aggregate

import (
	"time"

	"golang.org/x/exp/trace"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

type siteKey struct {
	group  *summary.Group
	stack  *stack
	reason summary.Reason
}

type site struct {
	summary.Site
	wakes    map[sampleKey]*edge
	lastKey  sampleKey
	lastEdge *edge

	waiters int
	// The queue's account is settled up to this time, and this much of the run's busy time.
	settled, settledBusy time.Duration
}

type edge struct {
	summary.Wake
	lastTurn time.Duration // when the waker's turn began
}

func (b *book) site(g *goroutine, at *stack, reason summary.Reason) *site {
	if last := at.lastSite; last != nil && last.Group == g.group && last.Reason == reason {
		return last
	}
	key := siteKey{g.group, at, reason}
	if key.group == nil {
		key.group = b.group(nil, at, nil)
	}
	s := b.sites[key]
	if s == nil {
		s = &site{Site: summary.Site{Group: key.group, Stack: at.frames, Reason: reason}}
		b.sites[key] = s
		b.run.Sites = append(b.run.Sites, &s.Site)
	}
	at.lastSite = s
	return s
}

func (b *book) endTurn(g *goroutine, s *site, ran time.Duration) {
	s.Ran.Add(ran)
	s.Stops.Add(b.now, 1)
	g.resumes = &s.Resumes
}

func (b *book) block(g *goroutine, at *stack, reason summary.Reason) {
	b.enter(g, at, reason)
	b.endTurn(g, g.site, g.turn)
	if !reason.Blocks() {
		return
	}
	if g.request != nil {
		g.site.Requests++
		g.site.Request = g.request.frames
	}
	g.turn, g.request = 0, nil
}

// enter adds g to the waiters of a site.
func (b *book) enter(g *goroutine, at *stack, reason summary.Reason) {
	s := b.site(g, at, reason)
	b.settle(s)
	s.waiters++
	s.Queue.Peak = max(s.Queue.Peak, s.waiters)
	g.site, g.stoppedAt, g.resumes = s, g.since, &s.Resumes
	if reason == summary.Syscall && !s.Group.System {
		b.inSyscalls++
		b.run.PeakSyscalls = max(b.run.PeakSyscalls, b.inSyscalls)
	}
}

// leave ends g's wait, and returns its length.
func (b *book) leave(g *goroutine) time.Duration {
	s := g.site
	if s == nil {
		return 0
	}
	b.settle(s)
	s.waiters--
	wait := b.now - g.stoppedAt
	s.Wait.Add(wait)
	if s.Reason != summary.Syscall || wait > busySyscall {
		s.Waiting.AddSpan(g.stoppedAt, b.now)
	}
	if s.Reason == summary.Syscall && !s.Group.System {
		b.inSyscalls--
	}
	return wait
}

// settle brings a queue's account up to now. Its length has not changed since it was last settled.
func (b *book) settle(s *site) {
	if s.waiters > 0 {
		elapsed, busy := b.now-s.settled, b.run.Busy-s.settledBusy
		waiting := time.Duration(s.waiters) * elapsed
		idle := max(time.Duration(b.capacity())*elapsed-busy, 0)
		s.Queue.Total += waiting
		s.Queue.Occupied += elapsed
		s.Queue.Busy += busy
		s.Queue.Lost += min(waiting, idle)
	}
	s.settled, s.settledBusy = b.now, b.run.Busy
}

func (b *book) wake(g *goroutine, by *step) {
	wait, s := b.leave(g), g.site
	if s == nil || !s.Reason.Blocks() {
		return
	}
	waker := b.goroutines.get(by.actor)
	// A timer or the poller can fire on a thread that has a goroutine, which is then no waker.
	if waker == nil || s.Reason == summary.Sleep || s.Reason == summary.Network {
		if p := b.proc(by.proc); p.usedUp > 0 {
			s.Held.Add(min(p.usedUp, wait))
		}
		return
	}
	at := b.stacks[by.stack]
	b.identify(waker, at)
	if waker.group == nil || waker.group.System {
		return
	}
	if s.Reason.HandsOver() && s.Reason != summary.Send {
		waker.request = at
	}
	e := s.edge(sampleKey{waker.group, at})
	if e.lastTurn != waker.since {
		e.Turns, e.lastTurn = e.Turns+1, waker.since
	}
	e.Count++
	e.Wait += wait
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
		e = &edge{Wake: summary.Wake{Group: key.group, Stack: key.stack.frames}, lastTurn: -1}
		s.wakes[key], s.Wakes = e, append(s.Wakes, &e.Wake)
	}
	s.lastKey, s.lastEdge = key, e
	return e
}

// strand books a goroutine that has not run again by the end of the trace.
func (b *book) strand(g *goroutine) {
	s := g.site
	if s == nil {
		return
	}
	b.settle(s)
	s.Stuck.For.Add(b.now - g.stoppedAt)
	s.Stuck.Waiting.AddSpan(g.stoppedAt, b.now)
	if g.state != trace.GoRunnable { // or leave has booked it
		s.Waiting.AddSpan(g.stoppedAt, b.now)
	}
	if g.born != unborn {
		s.Stuck.Born[min(int(float64(g.born)/float64(b.now+1)*summary.Periods), summary.Periods-1)]++
	}
}
