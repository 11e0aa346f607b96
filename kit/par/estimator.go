package par

import "time"

const (
	// A job leaves the caller's goroutine when the rest of it would take this
	// long, which is about what it takes to wake a thread.
	minParallelTime = 50 * time.Microsecond
	// Before this much has run, the clock's own cost would pass for the items'.
	minSample = 2 * time.Microsecond
	// A shorter sample may have been an interrupt, so a second one must agree.
	reliableSample = 100 * time.Microsecond
)

// An estimator times the items that run inline, in samples that grow.
type estimator struct {
	start   time.Time
	due     int           // the count of items at which this sample ends
	from    int           // and at which it began
	began   time.Duration // since start
	wasSlow bool          // the sample before
}

// needsWorkers is called after each item.
func (g *estimator) needsWorkers(done, total int) bool {
	if done < g.due || total-done < 2 {
		return false
	}
	now := time.Since(g.start)
	took, sampled := now-g.began, done-g.from
	slow := took >= minSample && took/time.Duration(sampled) >= minParallelTime/time.Duration(total-done)
	if slow && (g.wasSlow || took >= reliableSample) {
		return true
	}
	g.from, g.began, g.wasSlow, g.due = done, now, slow, 4*done
	if slow {
		g.due = done + sampled
	}
	return false
}
