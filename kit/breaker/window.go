package breaker

import (
	"math/bits"
	"runtime"
	"sync/atomic"
	"time"
)

const (
	// steps is how many parts a window has. The oldest leaves as a whole.
	steps = 30
	// maxShards bounds memory, and the work of adding the shards up.
	maxShards = 32
)

// A window counts the calls of one closed phase. Its counters only go up, so
// that calls need no lock. What is in the window is their distance from a mark,
// which is a copy of them made when the oldest step began.
type window struct {
	config *Config
	start  time.Duration
	tick   time.Duration // see cohort
	shards []shard       // a power of two of them
	due    atomic.Int64  // when advance next has work to do
	sparse atomic.Bool   // too few calls to judge, when last seen

	// Under Breaker.mu.
	step  int64
	marks [steps]mark

	// The oldest mark's counts, for readers without the lock.
	baseCalls, baseFailed, baseSlow atomic.Int64

	failed, slow atomic.Int64
}

type mark struct {
	Counts
	latencies histogram
}

func newWindow(config *Config, start time.Duration) *window {
	w := &window{
		config: config,
		start:  start,
		tick:   max(config.MaxLatency/ticksInLimit, minTick),
		shards: make([]shard, min(1<<bits.Len(uint(4*runtime.GOMAXPROCS(0)-1)), maxShards)),
	}
	w.sparse.Store(true)
	return w
}

func (w *window) isDue(now time.Duration) bool { return int64(now) >= w.due.Load() }

// add counts n calls. Calls go up before Slow and Failed and are read after
// them, so a reader never sees a share that is too high.
func (w *window) add(s *shard, n int64, latency time.Duration) {
	s.calls.Add(n)
	s.latencies[binOf(latency)].Add(uint32(n))
	if latency > w.config.MaxLatency {
		w.slow.Add(n)
	}
}

func (w *window) total() Counts {
	n := Counts{Failed: w.failed.Load(), Slow: w.slow.Load()}
	for i := range w.shards {
		n.Calls += w.shards[i].calls.Load()
	}
	return n
}

func (w *window) counts() Counts {
	base := Counts{w.baseCalls.Load(), w.baseFailed.Load(), w.baseSlow.Load()}
	n := w.total().minus(base)
	// A stream can fail long after it was counted as a call.
	n.Failed = min(n.Failed, n.Calls)
	return n
}

func (w *window) tripReason() Reason {
	n := w.counts()
	if sparse := n.Calls < int64(w.config.MinCalls); sparse != w.sparse.Load() {
		w.sparse.Store(sparse)
	}
	return w.config.tripReason(n)
}

func (w *window) mark() mark {
	m := mark{Counts: w.total()}
	for i := range w.shards {
		for bin := range m.latencies {
			m.latencies[bin] += w.shards[i].latencies[bin].Load()
		}
	}
	return m
}

func (w *window) oldest() *mark { return &w.marks[(w.step+1)%steps] }

// advance slides the window and counts the calls that hang. It needs Breaker.mu.
func (w *window) advance(now time.Duration) {
	if !w.isDue(now) {
		return
	}
	length := w.config.Window / steps
	if step := int64((now - w.start) / length); step > w.step {
		m := w.mark()
		for s := max(w.step+1, step-steps+1); s <= step; s++ {
			w.marks[s%steps] = m
		}
		w.step = step
		base := w.oldest()
		w.baseCalls.Store(base.Calls)
		w.baseFailed.Store(base.Failed)
		w.baseSlow.Store(base.Slow)
	}
	w.sweep(now)
	w.due.Store(int64(min(w.start+time.Duration(w.step+1)*length, (now/w.tick+1)*w.tick)))
}

// snapshot needs Breaker.mu.
func (w *window) snapshot() Snapshot {
	latencies := w.mark().latencies
	for bin, n := range w.oldest().latencies {
		latencies[bin] -= n
	}
	return Snapshot{Window: w.counts(), Latency: latencies.quantile(w.config.Quantile)}
}
