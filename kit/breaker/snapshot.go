package breaker

import "time"

// Counts are numbers of calls. A call can be both failed and slow.
type Counts struct{ Calls, Failed, Slow int64 }

func (c Counts) plus(d Counts) Counts {
	return Counts{c.Calls + d.Calls, c.Failed + d.Failed, c.Slow + d.Slow}
}

func (c Counts) minus(d Counts) Counts {
	return Counts{c.Calls - d.Calls, c.Failed - d.Failed, c.Slow - d.Slow}
}

// A Snapshot is a breaker's condition at one moment.
type Snapshot struct {
	State State

	// Window counts the calls in the window. Until the breaker closes again,
	// it and Latency stay as they were when it opened.
	Window Counts
	// Latency is the window's latency at [Config.Quantile], within 13%, or 0
	// without calls. A call that hung enters with its age when it was noticed.
	// The breaker's own decisions use exact counts.
	Latency time.Duration

	// Since New. These never go down.
	Total    Counts
	Rejected int64
	Trips    int64 // moves to open
}

// Snapshot returns the breaker's condition. Like a call, it notices calls and
// probes that hang, so it may change the state, though never to half-open.
func (b *Breaker) Snapshot() Snapshot {
	b.mu.Lock()
	defer b.unlock()
	p := b.catchUp(b.now())
	s, total := b.last, b.total
	if p.state == Closed {
		s, total = p.window.snapshot(), total.plus(p.window.total())
	}
	s.State, s.Total, s.Rejected, s.Trips = p.state, total, b.rejected.Load(), b.trips
	return s
}
