package breaker

import "time"

// An Outcome is how a call ended. The breaker times the call itself.
type Outcome int

const (
	// Success means that the service did its job, even if that was to refuse a bad request.
	Success Outcome = iota
	// Failure means that the service was at fault.
	Failure
	// Abandoned means that the caller gave up. The call counts only if it was already slow.
	Abandoned
)

// A Call is one admitted call. Don't copy it once it is in use, or use it from
// two goroutines at once. The zero Call's methods do nothing.
type Call struct {
	breaker  *Breaker // nil once done
	phase    *phase   // the one that admitted it, and the only one in which it counts
	start    time.Duration
	ticket   ticket // when closed
	probe    *probe // when half-open
	answered bool
}

// Answered stops the call's clock, for a stream whose length is not latency.
// A failure that is passed to [Call.Done] later still counts. An answered
// probe passes when it succeeds, or has lasted MaxLatency without failing.
func (c *Call) Answered() {
	if c.breaker == nil || c.answered {
		return
	}
	if c.probe != nil {
		c.breaker.answerProbe(c.probe)
	} else {
		c.count(c.breaker, Success)
	}
	c.answered = true
}

// Done ends the call. Only its first use counts.
func (c *Call) Done(outcome Outcome) {
	b := c.breaker
	c.breaker = nil
	switch {
	case b == nil:
	case c.probe != nil:
		b.endProbe(c.phase, c.probe, outcome)
	case !c.answered || outcome == Failure:
		c.count(b, outcome)
	}
}

// count adds the call to its window, and opens the breaker if that is called for.
func (c *Call) count(b *Breaker, outcome Outcome) {
	if b.phase.Load() != c.phase {
		return
	}
	now, w := b.now(), c.phase.window
	if w.isDue(now) {
		b.maintain()
	}
	latency := now - c.start
	slow := false
	if !c.answered && c.ticket.leave() {
		slow = latency > b.config.MaxLatency
		if slow || outcome != Abandoned {
			w.add(c.ticket.shard, 1, latency)
		}
	}
	if outcome == Failure {
		w.failed.Add(1)
	}
	// A good call can only tip the verdict by making the window large enough to judge.
	if (slow || outcome == Failure || w.sparse.Load()) && w.tripReason() != "" {
		// What was read without the lock may be torn, so catchUp judges again.
		b.mu.Lock()
		defer b.unlock()
		b.catchUp(b.now())
	}
}
