package aggregate

import (
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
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
	// The queue's totals are settled up to this time, and this much of the run's busy time.
	settled, settledBusy time.Duration
}

type edge struct {
	summary.Wake
	lastRun time.Duration // when the waker's run began
}

func (a *Aggregator) site(g *goroutine, at *stack, reason summary.Reason) *site {
	if last := at.lastSite; last != nil && last.Group == g.group && last.Reason == reason {
		return last
	}
	key := siteKey{g.group, at, reason}
	if key.group == nil {
		key.group = a.group(nil, at, nil)
	}
	s := a.sites[key]
	if s == nil {
		s = &site{Site: summary.Site{Group: key.group, Stack: at.frames, Reason: reason}}
		a.sites[key] = s
		a.run.Sites = append(a.run.Sites, &s.Site)
	}
	at.lastSite = s
	return s
}

func (a *Aggregator) endRun(g *goroutine, s *site, ran time.Duration) {
	s.Ran.Add(ran)
	s.Stops.Add(a.now, 1)
	g.schedDelay = &s.SchedDelay
}

func (a *Aggregator) block(g *goroutine, at *stack, reason summary.Reason) {
	a.enter(g, at, reason)
	a.endRun(g, g.site, g.run)
	if !reason.Blocks() {
		return
	}
	if g.request != nil {
		g.site.Requests++
		g.site.Request = g.request.frames
	}
	g.run, g.request = 0, nil
}

// enter adds g to the waiters of a site.
func (a *Aggregator) enter(g *goroutine, at *stack, reason summary.Reason) {
	s := a.site(g, at, reason)
	a.settle(s)
	s.waiters++
	s.Queue.Peak = max(s.Queue.Peak, s.waiters)
	g.site, g.stoppedAt, g.schedDelay = s, g.since, &s.SchedDelay
	if reason == summary.Syscall && !s.Group.System {
		a.inSyscalls++
		a.run.PeakSyscalls = max(a.run.PeakSyscalls, a.inSyscalls)
	}
}

// backdateWaiter has the goroutine that just entered a site count from the start of the trace, since the runtime
// writes the status of an idle goroutine only at the end of a generation.
func (a *Aggregator) backdateWaiter(s *site) {
	idle := max(time.Duration(a.capacity())*a.now-a.run.Busy, 0)
	s.Queue.Total += a.now
	s.Queue.Occupied = a.now
	s.Queue.Busy = a.run.Busy
	s.Queue.Lost = max(s.Queue.Lost, min(s.Queue.Lost+a.now, idle))
}

// leave ends g's wait, and returns its length.
func (a *Aggregator) leave(g *goroutine) time.Duration {
	s := g.site
	if s == nil {
		return 0
	}
	a.settle(s)
	s.waiters--
	wait := a.now - g.stoppedAt
	s.Wait.Add(wait)
	if s.Reason != summary.Syscall || wait > busySyscall {
		s.Waiting.AddSpan(g.stoppedAt, a.now)
	}
	if s.Reason == summary.Syscall && !s.Group.System {
		a.inSyscalls--
	}
	return wait
}

// settle brings a queue's totals up to now. Its length has not changed since it was last settled.
func (a *Aggregator) settle(s *site) {
	if s.waiters > 0 {
		elapsed, busy := a.now-s.settled, a.run.Busy-s.settledBusy
		waiting := time.Duration(s.waiters) * elapsed
		idle := max(time.Duration(a.capacity())*elapsed-busy, 0)
		s.Queue.Total += waiting
		s.Queue.Occupied += elapsed
		s.Queue.Busy += busy
		s.Queue.Lost += min(waiting, idle)
	}
	s.settled, s.settledBusy = a.now, a.run.Busy
}

func (a *Aggregator) wake(g *goroutine, by *exectrace.Event) {
	wait, s := a.leave(g), g.site
	if s == nil || !s.Reason.Blocks() {
		return
	}
	waker := a.goroutines[by.By]
	// A timer or the poller can fire on a thread that has a goroutine, which is then no waker.
	if waker == nil || s.Reason == summary.Sleep || s.Reason == summary.Network {
		if p := a.proc(by.P); p.usedUp > 0 {
			s.TimerLateness.Add(min(p.usedUp, wait))
		}
		return
	}
	at := a.stacks[by.ByStack]
	a.identify(waker, at)
	if waker.group == nil || waker.group.System {
		return
	}
	if s.Reason.HandsOver() && s.Reason != summary.Send {
		waker.request = at
	}
	e := s.edge(sampleKey{waker.group, at})
	if e.lastRun != waker.since {
		e.Runs, e.lastRun = e.Runs+1, waker.since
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
		e = &edge{Wake: summary.Wake{Group: key.group, Stack: key.stack.frames}, lastRun: -1}
		s.wakes[key], s.Wakes = e, append(s.Wakes, &e.Wake)
	}
	s.lastKey, s.lastEdge = key, e
	return e
}

// closeOpenWait counts a goroutine that has not run again by the end of the trace.
func (a *Aggregator) closeOpenWait(g *goroutine) {
	s := g.site
	if s == nil {
		return
	}
	a.settle(s)
	s.Stuck.For.Add(a.now - g.stoppedAt)
	s.Stuck.Waiting.AddSpan(g.stoppedAt, a.now)
	if g.state != exectrace.Runnable { // or leave has counted it
		s.Waiting.AddSpan(g.stoppedAt, a.now)
	}
	if g.born != beforeTrace {
		s.Stuck.Born[min(int(float64(g.born)/float64(a.now+1)*summary.Periods), summary.Periods-1)]++
	}
}
