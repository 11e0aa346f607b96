package aggregate

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"golang.org/x/exp/trace"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// book is the state of a fold. Times in it count from the first event.
type book struct {
	run     summary.Run
	started bool
	origin  trace.Time
	now     time.Duration

	stacks     []*stack // of the chunk that is being booked
	goroutines roster
	procs      []*proc // by ID, from trace.NoProc up
	threads    map[threadID]struct{}
	groups     map[groupKey]*summary.Group
	sites      map[siteKey]*site
	samples    sampleTable
	collector  collector
	timeline   timeline

	running    int // goroutines on a P, less the collector's idle workers
	inSyscalls int // of the program's goroutines
	fullSlices int // time slices used up so far

	roomy time.Duration // so far, with a core for every goroutine that could run
}

func newBook() *book {
	return &book{
		goroutines: roster{all: map[trace.GoID]*goroutine{}},
		threads:    map[threadID]struct{}{},
		groups:     map[groupKey]*summary.Group{},
		sites:      map[siteKey]*site{},
		timeline:   timeline{step: finestSlot, next: finestSlot},
	}
}

func (b *book) record(c chunk) {
	b.stacks = c.stacks
	for s := new(step); len(c.packed) > 0; {
		c.take(s)
		switch s.kind {
		case boundary:
			continue
		case cpuSample:
			b.samples.add(b.groupOf(s.actor), b.stacks[s.stack], b.sampleTime(s))
			continue
		}
		if now := time.Duration(s.at - b.origin); b.started && now >= b.now && now < b.timeline.next {
			b.elapse(now) // the usual case, which is too hot for a call
		} else {
			b.advance(s.at)
		}
		switch s.kind {
		case tick:
		case goroutineMoves, goroutineRestated:
			b.moveGoroutine(s)
		case procStarts, procStops, procRestated:
			b.moveProc(s)
		case procsMetric:
			b.run.Procs = max(b.run.Procs, int(min(s.subject, math.MaxInt16)))
		case heapMetric:
			b.growHeap(s.subject)
		case busyWorkerLabel:
			b.labelWorker(trace.GoID(s.subject), busyWorker)
		case idleWorkerLabel:
			b.labelWorker(trace.GoID(s.subject), idleWorker)
		default:
			b.collect(s)
		}
	}
}

// advance never goes back, though generations overlap a little.
func (b *book) advance(to trace.Time) {
	if !b.started {
		b.started, b.origin = true, to
	}
	now := max(to.Sub(b.origin), b.now)
	if now >= b.timeline.next {
		b.passSlots(now)
	}
	b.elapse(now)
}

func (b *book) elapse(now time.Duration) {
	b.run.Busy += time.Duration(b.running) * (now - b.now)
	if b.running+int(b.timeline.gauges[runnableLevel].count) <= b.capacity() {
		b.roomy += now - b.now
	}
	b.now = now
}

// sampleTime places a CPU sample, which does not move the book's clock.
func (b *book) sampleTime(s *step) time.Duration {
	if !b.started {
		return 0
	}
	return max(s.at.Sub(b.origin), 0)
}

// procCount falls back on the Ps seen so far, since an old trace may give GOMAXPROCS only at its first collection.
func (b *book) procCount() int { return cmp.Or(b.run.Procs, max(len(b.procs)-1, 1)) }

// capacity is how many goroutines can really run at once.
func (b *book) capacity() int { return b.run.OnCores(b.procCount()) }

// close counts every open interval up to the last event.
func (b *book) close() *summary.Run {
	b.run.Duration = b.now
	b.run.Threads = len(b.threads)
	b.run.Procs = b.procCount()
	for _, id := range slices.Sorted(maps.Keys(b.goroutines.all)) {
		g := b.goroutines.all[id]
		b.strand(g)
		b.spend(g)
		b.retire(g)
	}
	b.run.Slots = b.slots()
	b.run.Samples, b.run.GC.Triggers = b.samples.list, b.collector.triggers.list
	return &b.run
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
