package wakegraph

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// Limits bound the memory of a Log.
type Limits struct {
	// Segments is the size of a window. With those that are cut at its end, it must stay under 65,536.
	Segments int
	// Sampled windows are kept for the run's path, and Recent ones for the paths of requests.
	Sampled, Recent int
}

// DefaultLimits give windows of 1.3 MB. A trace of up to about 6 MB is kept whole.
var DefaultLimits = Limits{Segments: 1 << 15, Sampled: 24, Recent: 24}

// Log collects windows. It keeps a weighted sample of all, and the latest.
type Log struct {
	// Current is the window that is being filled.
	Current *Window

	limits          Limits
	sampled, recent []*Window
	free            []*Window
	// threshold is the highest priority of a window that was dropped.
	threshold float64
	random    *rand.Rand
}

// NewLog returns a log whose first window starts at zero.
func NewLog(limits Limits) *Log {
	first := &Window{Segments: make([]Segment, 0, limits.Segments+limits.Segments/32), Usage: []Usage{{}}}
	// The seed is fixed, so that a trace always gives the same report.
	return &Log{Current: first, limits: limits, random: rand.New(rand.NewPCG(1, 1))}
}

// Full reports whether it is time to call Rotate.
func (l *Log) Full() bool {
	w := l.Current
	return len(w.Segments) >= l.limits.Segments || len(w.Usage)+len(w.Samples) >= l.limits.Segments
}

// Rotate ends the current window and starts the next. It reports whether the one that ended is in the sample.
// Unless history is set, a trace that is too large to keep has only its last two windows as recent ones.
func (l *Log) Rotate(now Usage, history bool) (sampled bool) {
	w := l.Current
	w.End = now.At
	w.Usage = append(w.Usage, now)

	// This is priority sampling: a window's chance follows its length, so a long quiet stretch is never missed.
	w.priority = float64(w.End-w.Start) / (1 - l.random.Float64())
	w.sampled, w.recent = true, true
	l.sampled = append(l.sampled, w)
	l.recent = append(l.recent, w)
	if len(l.sampled) > l.limits.Sampled {
		lowest := slices.MinFunc(l.sampled, func(a, b *Window) int { return cmp.Compare(a.priority, b.priority) })
		l.threshold = max(l.threshold, lowest.priority, 1)
		l.sampled = slices.DeleteFunc(l.sampled, func(other *Window) bool { return other == lowest })
		lowest.sampled = false
		l.release(lowest)
	}
	keep := l.limits.Recent
	if !history && l.threshold > 0 {
		keep = 2
	}
	for len(l.recent) > keep {
		oldest := l.recent[0]
		l.recent = l.recent[1:]
		oldest.recent = false
		l.release(oldest)
	}

	if last := len(l.free) - 1; last >= 0 {
		l.Current, l.free = l.free[last], l.free[:last]
	} else {
		l.Current = &Window{Segments: make([]Segment, 0, cap(w.Segments))}
	}
	l.Current.reset(now.At)
	l.Current.Usage = append(l.Current.Usage, now)
	return w.sampled
}

func (l *Log) release(w *Window) {
	if !w.sampled && !w.recent {
		l.free = append(l.free, w)
	}
}

// Recent returns the latest windows. The graph is valid until the next Rotate.
func (l *Log) Recent(sites []*summary.Site) *Graph {
	return &Graph{Windows: l.recent, Sites: sites, Weight: 1}
}

// Graphs returns one graph of the whole trace if every window was kept, and else one for each that was.
func (l *Log) Graphs(sites []*summary.Site) []*Graph {
	if l.threshold == 0 {
		return []*Graph{{Windows: l.sampled, Sites: sites, Weight: 1}}
	}
	var graphs []*Graph
	for _, w := range l.sampled {
		weight := max(1, l.threshold/float64(max(w.End-w.Start, 1)))
		graphs = append(graphs, &Graph{Windows: []*Window{w}, Sites: sites, Weight: weight})
	}
	return graphs
}
