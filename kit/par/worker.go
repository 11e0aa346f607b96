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
				j.leave(w)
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
		if attention := j.attention.Load(); attention != 0 {
			if attention&stopped != 0 {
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

// steal refills w's span with half of another, and reports whether it could.
func (j *job) steal(w int) bool {
	for step := 1; step < len(j.spans); step++ {
		if lo, hi := j.spans[(w+step)%len(j.spans)].takeBack(); lo < hi {
			j.spans[w].set(lo, hi)
			return true
		}
	}
	return false
}

// leave offers w's place to whoever still has items in hand.
func (j *job) leave(w int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.vacancies = append(j.vacancies, w)
	j.attention.Or(vacant)
}

// handOver starts workers on the rest of a batch, if any place is free. A batch
// that outlasts every span has met items much slower than it was sized for.
func (j *job) handOver(lo, hi int) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.vacancies) == 0 {
		return false
	}
	// The first worker gets them all, and the others steal from it.
	j.spans[j.vacancies[0]].set(lo, hi)
	hired := min(len(j.vacancies), hi-lo)
	for _, w := range j.vacancies[:hired] {
		j.start(w)
	}
	if j.vacancies = j.vacancies[hired:]; len(j.vacancies) == 0 {
		j.attention.And(^uint32(vacant))
	}
	return true
}
