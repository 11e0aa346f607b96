package par

import "time"

// A batch this long makes its lock and its look at the clock cost under 1%.
const batchTime = 10 * time.Microsecond

// work runs worker w's span, then parts of the others', until all are empty.
func (j *job) work(w int) {
	start := time.Now()
	var before time.Duration
	for size := 1; ; {
		lo, hi := j.spans[w].takeFront(size)
		if lo == hi {
			if !j.steal(w) {
				return
			}
			size = 1 // items elsewhere may be far slower
			continue
		}
		if !j.runBatch(lo, hi) {
			return
		}
		now := time.Since(start)
		size, before = nextSize(hi-lo, now-before), now
	}
}

// nextSize moves a batch's size towards batchTime: up by steps, down at once.
func nextSize(size int, took time.Duration) int {
	const largest = 1 << 16 // for a clock too coarse to time a batch
	if took < batchTime {
		return min(2*size, largest)
	}
	return max(int(time.Duration(size)*batchTime/took), 1)
}

// runBatch reports whether the job goes on.
func (j *job) runBatch(lo, hi int) bool {
	item := j.item
	for i := lo; i < hi; i++ {
		if flags := j.flags.Load(); flags != 0 {
			if flags&stopped != 0 {
				return false
			}
			if hi-i > 1 && j.handOver(i+1, hi) {
				hi = i + 1
			}
		}
		item(i)
	}
	return true
}

// steal refills w's span with half of another. If all are empty, it frees w's place and returns false.
// It looks only at listed spans and unlists the empty ones, so its cost does not grow with the workers.
func (j *job) steal(w int) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	for len(j.stealable) > 0 {
		i := w % len(j.stealable)
		victim := &j.spans[j.stealable[i]]
		if lo, hi := victim.takeBack(); lo < hi {
			j.assign(w, lo, hi)
			return true
		}
		victim.listed = false
		last := len(j.stealable) - 1
		j.stealable[i] = j.stealable[last]
		j.stealable = j.stealable[:last]
	}
	j.idle = append(j.idle, w)
	j.flags.Or(hasIdle)
	return false
}

// assign fills w's span, and lists it for others to steal from. The caller holds j.mu.
func (j *job) assign(w, lo, hi int) {
	s := &j.spans[w]
	s.set(lo, hi)
	if !s.listed {
		s.listed = true
		j.stealable = append(j.stealable, w)
	}
}

// handOver starts workers on the rest of a batch, if any place is free. A batch
// that outlasts every span has met items much slower than it was sized for.
func (j *job) handOver(lo, hi int) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.idle) == 0 {
		return false
	}
	// The first worker gets them all, and the others steal from it.
	j.assign(j.idle[0], lo, hi)
	started := min(len(j.idle), hi-lo)
	for _, w := range j.idle[:started] {
		j.start(w)
	}
	if j.idle = j.idle[started:]; len(j.idle) == 0 {
		j.flags.And(^uint32(hasIdle))
	}
	return true
}
