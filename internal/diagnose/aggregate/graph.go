package aggregate

import (
	"strings"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/wakegraph"
)

// usageStep is the resolution at which the graph knows how busy the cores were.
const usageStep = 20 * time.Microsecond

// endSegment adds g's current segment to the graph, and starts its next.
func (a *Aggregator) endSegment(g *goroutine, state wakegraph.State, at *site, waker wakegraph.GoID) {
	a.addSegment(g, a.now, state, at, waker)
}

func (a *Aggregator) addSegment(g *goroutine, end time.Duration, state wakegraph.State, at *site, waker wakegraph.GoID) {
	if end > g.since {
		w := a.log.Current
		// Filling it in place is twice as fast as copying it there.
		w.Segments = append(w.Segments, wakegraph.Segment{})
		s := &w.Segments[len(w.Segments)-1]
		s.Start, s.End = g.since, end
		s.G, s.Waker = g.id, waker
		s.Site, s.P, s.State = at.ID, int16(g.p), state
		if waker == 0 || at.AwaitsServer { // a path ends in no other wait that has one
			s.Request = uint32(a.latency.Finder.Serving(g.slot))
		}
	}
	g.since = end
}

// markUsage notes how busy the cores have been up to now.
func (a *Aggregator) markUsage() {
	if w := a.log.Current; w.Usage[len(w.Usage)-1].At < a.now {
		w.Usage = append(w.Usage, wakegraph.Usage{At: a.now, Busy: a.run.Busy})
	}
	a.nextUsage = a.now + usageStep
}

// rotate ends the graph's current window. What is running is cut there, so that every waker has a segment.
func (a *Aggregator) rotate() {
	for _, p := range a.procs {
		if p.current != nil {
			a.endRunning(p.current)
		}
	}
	a.cutPause()
	sampled := a.log.Rotate(wakegraph.Usage{At: a.now, Busy: a.run.Busy}, a.latency.HasRequests())
	a.latency.Walk(a.log.Recent(a.run.Sites), sampled)
}

// pause is a stop of the world that has not ended.
type pause struct {
	site       *site
	began, cut time.Duration
}

func (a *Aggregator) beginPause(e *exectrace.Event, why string) {
	g := a.goroutines[e.G]
	if g == nil {
		return
	}
	reason := summary.WorldPause
	if strings.HasPrefix(why, "GC") {
		reason = summary.GCPause
		a.timeline.gauges[pausedLevel].set(true, a.now)
	}
	a.pause = pause{a.site(g, a.stacks[e.Stack], reason), a.now, a.now}
}

func (a *Aggregator) endPause() {
	s := a.pause.site
	if s == nil {
		return
	}
	a.cutPause()
	s.Wait.Add(a.now - a.pause.began)
	s.Stops.Add(a.now, 1)
	if s.Reason == summary.GCPause {
		a.run.GC.Paused += a.now - a.pause.began
		a.timeline.gauges[pausedLevel].set(false, a.now)
	}
	a.pause = pause{}
}

// cutPause adds to the graph as much of the open pause as has passed.
func (a *Aggregator) cutPause() {
	if w := a.log.Current; a.pause.site != nil && a.pause.cut < a.now {
		w.Pauses = append(w.Pauses, wakegraph.Pause{Start: a.pause.cut, End: a.now, Site: a.pause.site.ID})
		a.pause.cut = a.now
	}
}

func (a *Aggregator) addSample(e *exectrace.Event) {
	index := a.samples.add(a.groupOf(e.G), a.stacks[e.Stack], a.now)
	if w := a.log.Current; e.GoID != 0 {
		w.Samples = append(w.Samples, wakegraph.Sample{At: a.now, G: wakegraph.GoID(e.GoID), Index: int32(index)})
	}
}
