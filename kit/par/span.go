package par

import "sync"

// A batch is at most this fraction of its span, so that batches shrink to
// single items towards the end, where the workers must finish together.
const batchesPerSpan = 32

// A span holds the indexes that one worker has yet to start. The worker takes
// from the front, and others that have run out take from the back.
type span struct {
	mu     sync.Mutex
	lo, hi int
	listed bool      // in job.stealable; guarded by job.mu
	_      [103]byte // neighbours must not share a cache line
}

func (s *span) set(lo, hi int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lo, s.hi = lo, hi
}

// takeFront removes up to size indexes, and none only if the span is empty.
func (s *span) takeFront(size int) (lo, hi int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	lo = s.lo
	left := s.hi - lo
	s.lo += min(size, left, 1+left/batchesPerSpan)
	return lo, s.lo
}

// takeBack removes the second half, rounded up.
func (s *span) takeBack() (lo, hi int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	hi = s.hi
	s.hi = s.lo + (hi-s.lo)/2
	return s.hi, hi
}
