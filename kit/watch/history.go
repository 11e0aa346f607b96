package watch

import (
	"runtime/metrics"
	"slices"
	"time"
)

// A rate is how fast a counter has grown over the latest span.
type rate struct {
	span  time.Duration
	marks []counterMark // the oldest is the latest that is a whole span old
}

type counterMark struct {
	at    time.Time
	total float64
}

// observe returns the growth a second, which is unknown until a span has passed.
func (r *rate) observe(now time.Time, total float64) float64 {
	r.marks = append(r.marks, counterMark{now, total})
	for len(r.marks) > 1 && now.Sub(r.marks[1].at) >= r.span {
		r.marks = r.marks[1:]
	}
	elapsed := now.Sub(r.marks[0].at)
	if elapsed < r.span {
		return unknown
	}
	return max(total-r.marks[0].total, 0) / elapsed.Seconds()
}

const (
	markEvery = time.Second
	maxAge    = 30 * time.Second
)

// A distribution is the recent part of one of the runtime's histograms, which count from the process's start.
// Its values are the lower bounds of buckets: up to a fifth too low, and never too high.
type distribution struct {
	bounds []float64
	counts []uint64
	total  uint64
	marks  []histogramMark // the oldest first
}

type histogramMark struct {
	at     time.Time
	counts []uint64
	total  uint64
}

// observe returns the largest value since its last call, or 0 if there was none.
func (d *distribution) observe(now time.Time, h *metrics.Float64Histogram) (largest float64) {
	before, wasTotal := d.counts, d.total
	d.bounds, d.counts, d.total = h.Buckets, h.Counts, 0
	for _, n := range h.Counts {
		d.total += n
	}
	if before != nil && d.total > wasTotal {
		largest = d.largestSince(before, 0)
	}
	// The runtime reuses h.
	d.counts = append(before[:0], h.Counts...)

	if len(d.marks) == 0 || now.Sub(d.marks[len(d.marks)-1].at) >= markEvery {
		d.marks = append(d.marks, histogramMark{now, slices.Clone(h.Counts), d.total})
	}
	// After a long stall, the mark from before it is the only one that shows it.
	for len(d.marks) > 2 && now.Sub(d.marks[0].at) > maxAge {
		d.marks = d.marks[1:]
	}
	return largest
}

// largestSince returns the largest value that was added to the counts before, ignoring the top skip.
func (d *distribution) largestSince(before []uint64, skip uint64) float64 {
	var seen uint64
	for i, n := range slices.Backward(d.counts) {
		if seen += n - before[i]; seen > skip {
			return max(d.bounds[i], 0)
		}
	}
	return 0
}

// latestMark finds the latest that is a second old and has at least that many values after it.
func (d *distribution) latestMark(now time.Time, least uint64) (histogramMark, bool) {
	for _, m := range slices.Backward(d.marks) {
		if now.Sub(m.at) >= markEvery && d.total-m.total >= least {
			return m, true
		}
	}
	return histogramMark{}, false
}

func (d *distribution) p99(now time.Time, least uint64) float64 {
	if m, ok := d.latestMark(now, least); ok {
		return d.largestSince(m.counts, (d.total-m.total)/100)
	}
	return unknown
}

func (d *distribution) largest(now time.Time) float64 {
	if m, ok := d.latestMark(now, 0); ok {
		return d.largestSince(m.counts, 0)
	}
	return unknown
}
