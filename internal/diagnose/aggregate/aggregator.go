package aggregate

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// Aggregator is the consumer of the stream that builds a summary.Run.
type Aggregator struct {
	run summary.Run
	now time.Duration

	stacks     []*stack     // by StackID
	goroutines []*goroutine // by Slot; nil for one that has never been used
	procs      []*proc      // by ID, from NoProc up
	gomaxprocs gomaxprocs
	threads    map[exectrace.Thread]struct{}
	groups     map[groupKey]*summary.Group
	sites      map[siteKey]*site
	samples    sampleTable
	gc         gcState
	timeline   timeline

	running    int // goroutines on a P, less the GC's idle workers
	inSyscalls int // of the program's goroutines
	fullSlices int // time slices used up so far

	spareCoreTime time.Duration // so far, with a core for every goroutine that could run
}

// New returns an empty Aggregator. A trace does not say how many cores the program had, so cores does, or is zero.
func New(cores int) *Aggregator {
	return &Aggregator{
		run:      summary.Run{Cores: cores},
		threads:  map[exectrace.Thread]struct{}{},
		groups:   map[groupKey]*summary.Group{},
		sites:    map[siteKey]*site{},
		timeline: timeline{step: finestSlot, next: finestSlot},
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
		a.elapse(e.Time)
		if e.Kind <= exectrace.GoStatus {
			a.moveGoroutine(e)
			continue
		}
		switch e.Kind {
		case exectrace.ProcStart, exectrace.ProcStop, exectrace.ProcStatus:
			a.moveProc(e)
		case exectrace.CPUSample:
			a.samples.add(a.groupOf(e.G), a.stacks[e.Stack], a.now)
		case exectrace.GOMAXPROCS:
			a.gomaxprocs.set(int(min(e.Value, math.MaxInt16)), a.now)
		default:
			a.recordGC(e, batch.Strings[e.Name])
		}
	}
}

func (a *Aggregator) elapse(now time.Duration) {
	a.run.Busy += time.Duration(a.running) * (now - a.now)
	if a.running+int(a.timeline.gauges[runnableLevel].count) <= a.capacity() {
		a.spareCoreTime += now - a.now
	}
	a.now = now
}

// procCount falls back on the Ps seen so far, since an old trace may give GOMAXPROCS only at its first collection.
func (a *Aggregator) procCount() int { return cmp.Or(a.gomaxprocs.current, max(len(a.procs)-1, 1)) }

// capacity is how many goroutines can really run at once.
func (a *Aggregator) capacity() int { return a.run.OnCores(a.procCount()) }

// Finish counts every open interval up to the last event, and returns the summary. Call it once.
func (a *Aggregator) Finish() *summary.Run {
	a.run.Duration = a.now
	a.run.Threads = len(a.threads)
	a.run.Procs = cmp.Or(a.gomaxprocs.longestHeld(a.now), a.procCount())
	live := slices.DeleteFunc(a.goroutines, func(g *goroutine) bool { return g == nil || g.state == exectrace.NotExist })
	slices.SortFunc(live, func(g, other *goroutine) int { return cmp.Compare(g.id, other.id) })
	for _, g := range live {
		a.closeOpenWait(g)
		a.addStateTime(g)
		a.addToGroup(g)
	}
	a.run.Slots = a.slots()
	a.run.Samples, a.run.GC.Triggers = a.samples.list, a.gc.triggers.list
	return &a.run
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

func (t *sampleTable) add(group *summary.Group, at *stack, when time.Duration) {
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
}
