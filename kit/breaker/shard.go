package breaker

import (
	"sync/atomic"
	"time"
	"unsafe"
)

const (
	// A call that hangs is noticed at most two ticks after the latency limit.
	ticksInLimit = 8
	// minTick bounds how often a breaker does its periodic work, and lets a tick's number fit its bits for 34 years.
	minTick = time.Millisecond
	// A shard's ring of cohorts is longer than the limit, so only overdue calls are ever displaced.
	cohorts  = 2 * ticksInLimit
	sizeBits = 24
)

// A shard takes the writes of some of the goroutines, so that cores seldom share a cache line.
type shard struct {
	cohorts   [cohorts]atomic.Uint64
	calls     atomic.Int64
	latencies [bins]atomic.Uint32
	_         [64]byte
}

// A cohort is the calls that began in one tick and are still under way, as the
// tick's number and their count in one word. It lets any number of calls be
// watched in fixed memory. Whoever takes a call out of its cohort counts it:
// the call when it ends, or a sweep when it hangs.
type cohort uint64

func (c cohort) tick() int64 { return int64(c >> sizeBits) }
func (c cohort) size() int64 { return int64(c & (1<<sizeBits - 1)) }

// A ticket is a call's place in a cohort.
type ticket struct {
	shard *shard
	tick  int64
}

// ownShard picks by the address of the goroutine's stack, which, unlike a
// random pick, keeps a busy goroutine on memory that its core has cached.
func (w *window) ownShard() *shard {
	var onStack byte
	const smallestStackBits, goldenRatio = 11, 0x9E3779B97F4A7C15
	hash := uint64(uintptr(unsafe.Pointer(&onStack))>>smallestStackBits) * goldenRatio
	return &w.shards[hash>>32*uint64(len(w.shards))>>32]
}

func (w *window) enter(now time.Duration) ticket {
	s, tick := w.ownShard(), int64(now/w.tick)
	cell := &s.cohorts[tick%cohorts]
	for {
		old := cohort(cell.Load())
		// The cohort is a later one if this goroutine was held up for a whole turn of the ring.
		if old.tick() >= tick {
			if cell.CompareAndSwap(uint64(old), uint64(old+1)) {
				return ticket{s, old.tick()}
			}
		} else if cell.CompareAndSwap(uint64(old), uint64(tick)<<sizeBits+1) {
			if old.size() > 0 {
				w.add(s, old.size(), w.minAge(old, now))
			}
			return ticket{s, tick}
		}
	}
}

// leave reports false if the call has already been counted as one that hangs.
func (s ticket) leave() bool {
	cell := &s.shard.cohorts[s.tick%cohorts]
	for {
		old := cohort(cell.Load())
		if old.tick() != s.tick || old.size() == 0 {
			return false
		}
		if cell.CompareAndSwap(uint64(old), uint64(old-1)) {
			return true
		}
	}
}

// minAge is the age of a call that began in the cohort's last nanosecond.
func (w *window) minAge(c cohort, now time.Duration) time.Duration {
	return now - time.Duration(c.tick()+1)*w.tick + 1
}

// sweep counts as slow the calls under way that were past the limit when this tick began.
func (w *window) sweep(now time.Duration) {
	now = now.Truncate(w.tick)
	for i := range w.shards {
		s := &w.shards[i]
		for j := range s.cohorts {
			cell := &s.cohorts[j]
			for c := cohort(cell.Load()); c.size() > 0 && w.minAge(c, now) > w.config.MaxLatency; c = cohort(cell.Load()) {
				if cell.CompareAndSwap(uint64(c), uint64(c.tick())<<sizeBits) {
					w.add(s, c.size(), w.minAge(c, now))
				}
			}
		}
	}
}
