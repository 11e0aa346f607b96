package wakegraph

import (
	"slices"
	"sort"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// Graph is one or more windows that follow one another.
type Graph struct {
	Windows []*Window
	Sites   []*summary.Site // by ID
	// Weight is how many times its own length of the trace the graph stands for.
	Weight float64
}

// Start is the time at which the first window begins.
func (g *Graph) Start() time.Duration { return g.Windows[0].Start }

// End is the time at which the last window ends.
func (g *Graph) End() time.Duration { return g.Windows[len(g.Windows)-1].End }

// Last returns the latest segment that matches, or nil.
func (g *Graph) Last(matches func(*Segment) bool) *Segment {
	for _, w := range slices.Backward(g.Windows) {
		for i := len(w.Segments) - 1; i >= 0; i-- {
			if matches(&w.Segments[i]) {
				return &w.Segments[i]
			}
		}
	}
	return nil
}

// windowAt returns the index of the window that holds the instant before t.
func (g *Graph) windowAt(t time.Duration) int {
	return sort.Search(len(g.Windows)-1, func(i int) bool { return g.Windows[i].End >= t })
}

// segmentAt returns the segment that a goroutine is in just before t, which is in the given window, or nil.
// A long wait is found in the later window in which it ends.
func (g *Graph) segmentAt(window int, id GoID, t time.Duration) *Segment {
	for _, w := range g.Windows[window:] {
		if segment := w.segmentAt(id, t); segment != nil {
			if segment.Start >= t {
				return nil
			}
			return segment
		}
	}
	return nil
}

// RunningTime returns how long a goroutine itself ran between two times.
func (g *Graph) RunningTime(id GoID, from, to time.Duration) (total time.Duration) {
	for to > max(from, g.Start()) {
		segment := g.segmentAt(g.windowAt(to), id, to)
		if segment == nil {
			break
		}
		if segment.State == Running {
			total += to - max(segment.Start, from)
		}
		to = segment.Start
	}
	return total
}
