package wakegraph

import (
	"cmp"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// LongRun is the time for which a goroutine must keep a P to be blamed by those that queue for it.
// It is hundreds of times the cost of a switch.
const LongRun = 500 * time.Microsecond

// Walker follows critical paths. It charges each instant of an interval exactly once.
type Walker struct {
	Graph *Graph
	// Paths gives the chains of the steps.
	Paths *Paths
	// Visit gets each step, the latest first.
	Visit func(Step)
	// MinRun is the shortest run that a runnable goroutine is said to be behind.
	MinRun time.Duration

	// Collects reports whether a goroutine gathers the results of many at a site, or feeds them. Its waits there then
	// count as one, as on a WaitGroup, or each would show only the last moments of a different goroutine.
	// It may be nil.
	Collects func(*summary.Site) bool

	window int
	// relayed is the request for which a client's own goroutines are being walked.
	relayed uint32
}

// Walk visits what a goroutine's progress depended on between two times. While it waits for another
// goroutine, that one is walked in its place, and before it exists, its creator.
func (w *Walker) Walk(g GoID, from, to time.Duration) {
	start := w.Graph.Start()
	for to > max(from, start) {
		w.window = w.Graph.windowAt(to)
		earliest := max(from, w.Graph.Windows[w.window].Start)
		w.walk(g, 0, nil, earliest, to)
		to = earliest
	}
	if from < to {
		w.Visit(w.beforeGraph(g, from, to))
	}
}

// beforeGraph charges what is older than the windows to the wait that reaches back there, if there is one.
func (w *Walker) beforeGraph(g GoID, from, to time.Duration) Step {
	step := Step{Cause: Cause{State: Unknown}, Start: from, End: to, G: g}
	if segment := w.Graph.segmentAt(0, g, to); segment != nil && segment.State == Waiting {
		step.Cause = Cause{State: Waiting, Site: w.Graph.Sites[segment.Site]}
	}
	return step
}

// walk covers an interval inside the current window.
func (w *Walker) walk(g, woke GoID, via *Chain, from, to time.Duration) {
	window := w.Graph.Windows[w.window]
	for to > from {
		step := Step{Cause: Cause{Via: via, State: Unknown}, Start: from, End: to, G: g, Woke: woke, window: window}
		segment := w.Graph.segmentAt(w.window, g, to)
		if segment == nil {
			if via != nil {
				step.Cause = Cause{Via: via.Outer, State: Waiting, Site: via.Site}
			}
			w.Visit(step)
			return
		}
		step.Start = max(from, segment.Start)
		step.State, step.Site = segment.State, w.Graph.Sites[segment.Site]
		step.Request = cmp.Or(w.relayed, segment.Request)
		switch {
		case segment.State == Unborn && segment.Waker != 0:
			g, woke = segment.Waker, g
			continue
		case segment.Waker != 0:
			if w.Collects != nil && w.Collects(step.Site) {
				step.Start = w.firstWait(segment, from)
			}
			outer := w.relayed
			w.relayed = step.Request
			w.walk(segment.Waker, g, w.Paths.extend(via, step.Site), step.Start, to)
			w.relayed = outer
		case segment.State == Runnable, segment.State == Late:
			w.queued(step, segment)
		case segment.State <= Assisting, segment.State == Waiting && !step.Site.Reason.Blocks(),
			endsAfterPause(step, segment):
			w.unlessStopped(step)
		default:
			w.Visit(step)
		}
		to = step.Start
	}
}

// firstWait returns the start of the run of waits at one site that ends with last. Between them the goroutine may
// work for less time than it waits.
func (w *Walker) firstWait(last *Segment, from time.Duration) time.Duration {
	start, waited := last.Start, last.End-last.Start
	for reached := start; reached > from; {
		segment := w.Graph.segmentAt(w.window, last.G, reached)
		switch {
		case segment == nil:
			return max(start, from)
		case segment.State == Waiting && segment.Site == last.Site && segment.Waker != 0:
			start = segment.Start
			waited += segment.End - segment.Start
		case segment.State > Runnable, last.End-segment.Start > 2*waited:
			return max(start, from)
		}
		reached = segment.Start
	}
	return max(start, from)
}

// endsAfterPause reports whether a wait for the outside ended so soon after a stop of the world, for the length of
// that stop, that it would otherwise have ended during it.
func endsAfterPause(step Step, segment *Segment) bool {
	return slices.ContainsFunc(step.window.pausesIn(step.Start, step.End), func(pause Pause) bool {
		return segment.End-pause.End < (pause.End-pause.Start)/2
	})
}

// queued divides a wait for a P among the long runs on that P and the rest.
func (w *Walker) queued(step Step, segment *Segment) {
	rest := func(from, to time.Duration) {
		part := step
		part.Start, part.End = from, to
		if segment.State == Late {
			part.State = Waiting
			w.Visit(part)
		} else if pauses := step.window.pausesIn(segment.Start, segment.Start+1); len(pauses) > 0 &&
			part.Site.Reason == summary.Preempted {
			// A goroutine that a stop of the world preempted also owes it the time to start again.
			part.State, part.Site = Stopped, w.Graph.Sites[pauses[0].Site]
			w.Visit(part)
		} else {
			w.unlessStopped(part)
		}
	}
	to := step.End
	for _, run := range slices.Backward(step.window.runsOn(segment.P, step.Start, step.End)) {
		behind := step
		behind.Start, behind.End = max(run.start, step.Start), min(run.end, to)
		if run.end-run.start < max(w.MinRun, LongRun) || behind.Start >= behind.End {
			continue
		}
		if behind.End < to {
			rest(behind.End, to)
		}
		behind.State, behind.Behind = Runnable, w.Graph.Sites[run.site].Group
		behind.G, behind.Woke, behind.Request = run.g, step.G, run.request
		w.unlessStopped(behind)
		to = behind.Start
	}
	if step.Start < to {
		rest(step.Start, to)
	}
}

// unlessStopped visits a step, but charges the part in which the world was stopped to the stop.
func (w *Walker) unlessStopped(step Step) {
	for _, pause := range slices.Backward(step.window.pausesIn(step.Start, step.End)) {
		if pause.End < step.End {
			after := step
			after.Start = pause.End
			w.Visit(after)
		}
		stopped := step
		stopped.Start, stopped.End = max(pause.Start, step.Start), min(pause.End, step.End)
		stopped.Cause = Cause{Via: step.Via, State: Stopped, Site: w.Graph.Sites[pause.Site]}
		w.Visit(stopped)
		step.End = stopped.Start
	}
	if step.Start < step.End {
		w.Visit(step)
	}
}
