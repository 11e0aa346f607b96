package wakegraph

import (
	"cmp"
	"slices"
	"sort"
	"time"
)

// Window holds all that ended between two times, in the order of its ending.
type Window struct {
	Start, End time.Duration
	Segments   []Segment
	Pauses     []Pause
	Samples    []Sample
	Usage      []Usage

	// These are built on first use, since most windows of a large trace are dropped unread.
	indexed bool
	spans   map[GoID]span
	order   []uint16 // indexes of Segments, by goroutine
	runs    [][]run  // by P

	priority        float64
	sampled, recent bool
}

// span is a goroutine's part of Window.order.
type span struct{ from, to int32 }

// run is a stretch for which one goroutine had a P.
type run struct {
	start, end time.Duration
	g          GoID
	site       int32
	request    uint32
}

func (w *Window) reset(start time.Duration) {
	clear(w.spans)
	for p := range w.runs {
		w.runs[p] = w.runs[p][:0]
	}
	*w = Window{
		Start: start, Segments: w.Segments[:0], Pauses: w.Pauses[:0], Samples: w.Samples[:0], Usage: w.Usage[:0],
		spans: w.spans, order: w.order[:0], runs: w.runs,
	}
}

// index sorts the segments by goroutine, by counting, and lists the long runs on each P.
func (w *Window) index() {
	if w.indexed {
		return
	}
	w.indexed = true
	if w.spans == nil {
		w.spans = map[GoID]span{}
	}
	// Until the end, a span's from is the goroutine's index in next.
	var next []int32
	owners := make([]int32, len(w.Segments))
	for i := range w.Segments {
		segment := &w.Segments[i]
		known, ok := w.spans[segment.G]
		if !ok {
			known.from = int32(len(next))
			w.spans[segment.G] = known
			next = append(next, 0)
		}
		owners[i] = known.from
		next[known.from]++
		w.addRun(segment)
	}
	var total int32
	for i, count := range next {
		next[i] = total
		total += count
	}
	starts := slices.Clone(next)
	w.order = slices.Grow(w.order, len(w.Segments))[:len(w.Segments)]
	for i, owner := range owners {
		w.order[next[owner]] = uint16(i)
		next[owner]++
	}
	for g, known := range w.spans {
		w.spans[g] = span{starts[known.from], next[known.from]}
	}
}

func (w *Window) addRun(s *Segment) {
	if s.State > InSyscall || s.P < 0 {
		return
	}
	for len(w.runs) <= int(s.P) {
		w.runs = append(w.runs, nil)
	}
	runs := w.runs[s.P]
	switch last := len(runs) - 1; {
	case last >= 0 && runs[last].g == s.G && runs[last].end == s.Start:
		runs[last].end = s.End
		return
	case s.State == InSyscall:
		return
	case last >= 0 && runs[last].end-runs[last].start < LongRun:
		runs = runs[:last]
	}
	w.runs[s.P] = append(runs, run{s.Start, s.End, s.G, s.Site, s.Request})
}

// segmentAt returns g's first segment that ends at t or later, or nil.
func (w *Window) segmentAt(g GoID, t time.Duration) *Segment {
	w.index()
	known := w.spans[g]
	order := w.order[known.from:known.to]
	if i := sort.Search(len(order), func(i int) bool { return w.Segments[order[i]].End >= t }); i < len(order) {
		return &w.Segments[order[i]]
	}
	return nil
}

// runsOn returns the long runs on a P that overlap an interval.
func (w *Window) runsOn(p int16, from, to time.Duration) []run {
	w.index()
	if len(w.runs) == 0 {
		return nil
	}
	runs := w.runs[min(max(int(p), 0), len(w.runs)-1)]
	runs = runs[sort.Search(len(runs), func(i int) bool { return runs[i].end > from }):]
	return runs[:sort.Search(len(runs), func(i int) bool { return runs[i].start >= to })]
}

func (w *Window) pausesIn(from, to time.Duration) []Pause {
	pauses := w.Pauses[sort.Search(len(w.Pauses), func(i int) bool { return w.Pauses[i].End > from }):]
	return pauses[:sort.Search(len(pauses), func(i int) bool { return pauses[i].Start >= to })]
}

func (w *Window) samplesIn(from, to time.Duration) []Sample {
	samples := w.Samples[sort.Search(len(w.Samples), func(i int) bool { return w.Samples[i].At > from }):]
	return samples[:sort.Search(len(samples), func(i int) bool { return samples[i].At > to })]
}

// busyAt interpolates the cores' usage.
func (w *Window) busyAt(t time.Duration) time.Duration {
	i, _ := slices.BinarySearchFunc(w.Usage, t, func(u Usage, t time.Duration) int { return cmp.Compare(u.At, t) })
	if i == 0 || i == len(w.Usage) {
		return w.Usage[min(i, len(w.Usage)-1)].Busy
	}
	before, after := w.Usage[i-1], w.Usage[i]
	return before.Busy + time.Duration(float64(after.Busy-before.Busy)*float64(t-before.At)/float64(after.At-before.At))
}
