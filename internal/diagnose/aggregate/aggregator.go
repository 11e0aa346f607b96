package aggregate

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
	"github.com/schedscope/schedscope/internal/diagnose/latency"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/wakegraph"
)

// Aggregator is the consumer of the stream that builds a summary.Run and a wake graph.
type Aggregator struct {
	run summary.Run
	now time.Duration

	stacks     []*stack     // by StackID
	goroutines []*goroutine // by Slot; nil for one that has never been used
	procs      []*proc      // by ID, from NoProc up
	gomaxprocs gomaxprocs
	threads    map[exectrace.Thread]struct{}
	groups     map[groupKey]*group
	sites      map[siteKey]*site
	samples    sampleTable
	gc         gcState
	timeline   timeline
	pause      pause

	log        *wakegraph.Log
	windowSize int
	nextUsage  time.Duration
	latency    *latency.Sampler

	running    int           // goroutines on a P, less the GC's idle workers
	inSyscalls int           // of the program's goroutines
	awake      int           // Ps
	lastWoken  time.Duration // when that last rose
}

// New returns an empty Aggregator. A trace does not say how many cores the program had, so cores does, or is zero.
func New(cores int, limits wakegraph.Limits) *Aggregator {
	return &Aggregator{
		run:        summary.Run{Cores: cores},
		threads:    map[exectrace.Thread]struct{}{},
		groups:     map[groupKey]*group{},
		sites:      map[siteKey]*site{},
		windowSize: limits.Segments,
		log:        wakegraph.NewLog(limits),
		latency:    latency.NewSampler(),
		timeline:   timeline{step: finestSlot, next: finestSlot},
	}
}

// Consume adds a batch of events.
func (a *Aggregator) Consume(batch *exectrace.Batch) {
	for _, frames := range batch.Stacks[len(a.stacks):] {
		a.stacks = append(a.stacks, newStack(frames))
	}
	a.goroutines = append(a.goroutines, make([]*goroutine, batch.Slots-len(a.goroutines))...)
	for i := range batch.Events {
		e := &batch.Events[i]
		if e.Time >= a.timeline.next {
			a.passSlots(e.Time)
		}
		a.advance(e.Time)
		a.latency.Finder.Observe(batch, e)
		if e.Kind <= exectrace.GoStatus {
			a.moveGoroutine(e)
			continue
		}
		switch e.Kind {
		case exectrace.ProcStart, exectrace.ProcStop, exectrace.ProcStatus:
			a.moveProc(e)
		case exectrace.CPUSample:
			a.addSample(e)
		case exectrace.StopTheWorldBegin:
			a.beginPause(e, batch.Strings[e.Name])
		case exectrace.StopTheWorldEnd:
			a.endPause()
		case exectrace.GOMAXPROCS:
			a.gomaxprocs.set(int(min(e.Value, math.MaxInt16)), a.now)
		default:
			a.recordGC(e, batch.Strings[e.Name])
		}
	}
}

// advance moves the clock to an event's time.
func (a *Aggregator) advance(now time.Duration) {
	if now < a.nextUsage && len(a.log.Current.Segments) < a.windowSize {
		a.elapse(now)
		return
	}
	if now-a.now >= usageStep {
		a.markUsage()
	}
	a.elapse(now)
	a.markUsage()
	if a.log.Full() {
		a.rotate()
	}
}

func (a *Aggregator) elapse(now time.Duration) {
	a.run.Busy += time.Duration(a.running) * (now - a.now)
	a.now = now
}

// procCount falls back on the Ps seen so far, since an old trace may give GOMAXPROCS only at its first collection.
func (a *Aggregator) procCount() int { return cmp.Or(a.gomaxprocs.current, max(len(a.procs)-1, 1)) }

// capacity is how many goroutines can really run at once.
func (a *Aggregator) capacity() int { return a.run.OnCores(a.procCount()) }

// Finish counts every open interval up to the last event. Call it once.
func (a *Aggregator) Finish() Result {
	a.run.Duration = a.now
	a.run.Threads = len(a.threads)
	a.run.Procs = cmp.Or(a.gomaxprocs.longestHeld(a.now), a.procCount())
	a.endPause()
	live := slices.DeleteFunc(a.goroutines, func(g *goroutine) bool { return g == nil || g.state == exectrace.NotExist })
	slices.SortFunc(live, func(g, other *goroutine) int { return cmp.Compare(g.id, other.id) })
	for _, g := range live {
		a.countStuck(g)
		if g.state == exectrace.Waiting && g.id != wakegraph.Main {
			a.dequeue(g) // its wait leads nowhere, so the graph has no use for it
			g.since = a.now
		} else {
			a.endState(g)
		}
		a.addToGroup(g)
		if a.log.Full() {
			a.rotate()
		}
	}
	a.rotate()
	a.run.Slots = a.slots()
	a.run.Samples, a.run.GC.Triggers = a.samples.list, a.gc.triggers.list
	return Result{Run: &a.run, Graphs: a.log.Graphs(a.run.Sites), Latency: a.latency.Finish(a.log.Recent(a.run.Sites))}
}

// sampleTable counts stacks by group, in the order of first sight.
type sampleTable struct {
	list  []summary.Sample
	index map[sampleKey]int
}

type sampleKey struct {
	group *summary.Group
	stack *stack
}

func (t *sampleTable) add(group *summary.Group, at *stack, when time.Duration) (index int) {
	i, ok := t.index[sampleKey{group, at}]
	if !ok {
		if t.index == nil {
			t.index = map[sampleKey]int{}
		}
		i = len(t.list)
		t.index[sampleKey{group, at}] = i
		t.list = append(t.list, summary.Sample{Group: group, Stack: at.frames, Activity: at.frames.Activity()})
	}
	t.list[i].Count++
	t.list[i].When.Add(when, 1)
	return i
}
