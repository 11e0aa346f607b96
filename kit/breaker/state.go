package breaker

import (
	"slices"
	"time"
)

// A State is what a breaker does with calls.
type State string

const (
	Closed   State = "closed"    // admits all
	Open     State = "open"      // rejects all
	HalfOpen State = "half-open" // admits a few probes
)

// A Reason is why a breaker changed its state.
type Reason string

const (
	Slow       Reason = "slow"       // to open: the window's latency, or a probe's
	Failing    Reason = "failing"    // to open: the window's errors, or a probe's
	Overloaded Reason = "overloaded" // to open: [Config.Overloaded]
	Waited     Reason = "waited"     // to half-open: [Config.OpenFor] has passed
	Recovered  Reason = "recovered"  // to closed: the probes passed
)

// A Change is a move from one state to another.
type Change struct {
	Name     string // from [Config]
	From, To State
	Reason   Reason
	Time     time.Time
}

// maxChanges bounds the backlog behind an OnChange that is stuck. The oldest are dropped.
const maxChanges = 64

// A phase is one stay in a state. Calls hold on to the phase that admitted
// them, which is how a late result is kept out of the next one.
type phase struct {
	state  State
	since  time.Duration
	window *window // when closed

	// When half-open, under Breaker.mu.
	probes []*probe // under way, oldest first
	passed int
}

// maintain does the periodic work of a closed breaker, unless another caller is at it.
func (b *Breaker) maintain() {
	if b.mu.TryLock() {
		defer b.unlock()
		b.catchUp(b.now())
	}
}

// catchUp makes the changes that the calls so far and the passing of time
// call for, and returns the phase that results. It needs b.mu.
func (b *Breaker) catchUp(now time.Duration) *phase {
	b.expireProbes(now)
	p := b.phase.Load()
	if p.state != Closed {
		return p
	}
	p.window.advance(now)
	if reason := p.window.tripReason(); reason != "" {
		return b.move(Open, reason, now)
	}
	return p
}

// move needs b.mu.
func (b *Breaker) move(to State, reason Reason, at time.Duration) *phase {
	old, next := b.phase.Load(), &phase{state: to, since: at}
	if old.state == Closed {
		b.last = old.window.snapshot()
		b.total = b.total.plus(old.window.total())
	}
	switch to {
	case Closed:
		next.window = newWindow(&b.config, at)
	case Open:
		b.trips++
	}
	b.phase.Store(next)
	if b.config.OnChange != nil {
		if len(b.changes) == maxChanges {
			b.changes = slices.Delete(b.changes, 0, 1)
		}
		b.changes = append(b.changes, Change{b.config.Name, old.state, to, reason, b.created.Add(at)})
	}
	return next
}

// unlock releases b.mu and reports the changes, unless another caller is already doing so.
func (b *Breaker) unlock() {
	defer b.mu.Unlock()
	for len(b.changes) > 0 && !b.notifying {
		b.notifyOldest()
	}
}

// notifyOldest needs b.mu, and lets go of it for as long as OnChange runs.
func (b *Breaker) notifyOldest() {
	change := b.changes[0]
	b.changes = slices.Delete(b.changes, 0, 1)
	b.notifying = true
	b.mu.Unlock()
	defer func() {
		b.mu.Lock()
		b.notifying = false
	}()
	b.config.OnChange(change)
}
