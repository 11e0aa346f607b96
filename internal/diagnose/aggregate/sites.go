package aggregate

import (
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

type siteKey struct {
	group  *group
	stack  *stack
	reason summary.Reason
}

type site struct {
	summary.Site
	group *group
	// staysActive is set if a goroutine that waits here has work in hand.
	staysActive bool
	// onlyTimed is set while timers have ended every wait on a channel here, which makes it a sleep.
	onlyTimed bool

	wakes    map[sampleKey]*edge
	lastKey  sampleKey
	lastEdge *edge

	waiters int
	settled time.Duration // the queue's totals are summed up to this time
}

func (a *Aggregator) newSite(of *group, stack summary.Stack, reason summary.Reason) *site {
	s := &site{group: of, Site: summary.Site{ID: int32(len(a.run.Sites)), Group: &of.Group, Stack: stack, Reason: reason}}
	a.run.Sites = append(a.run.Sites, &s.Site)
	return s
}

func (a *Aggregator) site(g *goroutine, at *stack, reason summary.Reason) *site {
	if last := at.lastSite; last != nil && last.group == g.group && last.Reason == reason {
		return last
	}
	key := siteKey{a.groupFor(g), at, reason}
	s := a.sites[key]
	if s == nil {
		s = a.newSite(key.group, at.frames, reason)
		awaitsWork := reason == summary.WaitGroup || reason.HandsOver() && reason != summary.Send
		s.AwaitsServer = at.awaitsServer
		s.staysActive = !awaitsWork || at.awaitsServer
		a.sites[key] = s
	}
	at.lastSite = s
	return s
}

// siteFor returns the site at which g waits, or one with no stack if the trace has not said.
func (a *Aggregator) siteFor(g *goroutine) *site {
	if g.site != nil {
		return g.site
	}
	return a.site(g, a.stacks[exectrace.NoStack], summary.Internal)
}

// interruptedSite returns the site of the preemptions that come early in a time slice, whose stacks say nothing.
func (a *Aggregator) interruptedSite(g *goroutine) *site {
	of := a.groupFor(g)
	if of.interrupted == nil {
		of.interrupted = a.newSite(of, nil, summary.Preempted)
	}
	return of.interrupted
}

func (a *Aggregator) countStop(s *site, ran time.Duration) {
	s.Ran.Add(ran)
	s.Stops.Add(a.now, 1)
}

func (a *Aggregator) block(g *goroutine, at *stack, reason summary.Reason) {
	a.enter(g, at, reason)
	s := g.site
	a.countStop(s, g.run)
	if !reason.Blocks() {
		return
	}
	a.setActive(g, s.staysActive || s.onlyTimed)
	if g.turn.site == s {
		a.endTurn(g, a.now)
	}
	if g.request != nil {
		s.Requests++
		s.Request = g.request.frames
	}
	g.run, g.request = 0, nil
	if reason != summary.Lock {
		if g.lastWait == s {
			s.Repeats++
		}
		g.lastWait, g.transfer = s, summary.NoTransfer
	}
}

// markTimed has the waiters at a site count as active, once its first wait has turned out to be for a timer.
func (a *Aggregator) markTimed(s *site) {
	s.onlyTimed = true
	if s.waiters == 0 {
		return
	}
	for _, g := range a.goroutines {
		if g != nil && g.site == s && g.state == exectrace.Waiting {
			a.setActive(g, true)
		}
	}
}

// enter adds g to the waiters of a site.
func (a *Aggregator) enter(g *goroutine, at *stack, reason summary.Reason) {
	s := a.site(g, at, reason)
	a.settle(s)
	s.waiters++
	s.Queue.Peak = max(s.Queue.Peak, s.waiters)
	g.site = s
	if reason == summary.Syscall && !s.Group.System {
		a.inSyscalls++
		a.run.PeakSyscalls = max(a.run.PeakSyscalls, a.inSyscalls)
	}
}

// backdateWaiter has the goroutine that just entered a site count from when its wait began, since the runtime
// writes the stack of an idle goroutine only at the end of a generation.
func (a *Aggregator) backdateWaiter(g *goroutine) {
	queue, waited := &g.site.Queue, a.now-g.since
	queue.Total += waited
	queue.Squared += float64(waited) * float64(2*g.site.waiters-1)
	queue.Occupied = max(queue.Occupied, waited)
}

// leave ends g's wait.
func (a *Aggregator) leave(g *goroutine) {
	if s := g.site; s != nil {
		a.dequeue(g)
		s.Wait.Add(a.now - g.since)
		s.LastEnded = a.now
	}
}

// dequeue takes g from the waiters of its site.
func (a *Aggregator) dequeue(g *goroutine) {
	s := g.site
	if s == nil {
		return
	}
	a.settle(s)
	s.waiters--
	if s.Reason != summary.Syscall || a.now-g.since > summary.BusySyscall {
		s.Waiting.AddSpan(g.since, a.now)
	}
	if s.Reason == summary.Syscall && !s.Group.System {
		a.inSyscalls--
	}
}

// settle brings a queue's totals up to now. Its length has not changed since it was last settled.
func (a *Aggregator) settle(s *site) {
	if s.waiters > 0 {
		elapsed := a.now - s.settled
		waiting := time.Duration(s.waiters) * elapsed
		s.Queue.Total += waiting
		s.Queue.Squared += float64(waiting) * float64(s.waiters)
		s.Queue.Occupied += elapsed
	}
	s.settled = a.now
}

// countStuck counts a goroutine that is still waiting at the end of the trace.
func (a *Aggregator) countStuck(g *goroutine) {
	s := g.site
	if s == nil || g.state == exectrace.Runnable {
		return
	}
	s.Stuck.For.Add(a.now - g.since)
	s.Stuck.Waiting.AddSpan(g.since, a.now)
	if g.born != beforeTrace {
		s.Stuck.Born[min(int(float64(g.born)/float64(a.now+1)*summary.Periods), summary.Periods-1)]++
	}
}
