package ledger

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"golang.org/x/exp/trace"

	"github.com/schedscope/schedscope/internal/accounts"
)

// book is the state of a fold. Times in it count from the first event.
type book struct {
	run     accounts.Run
	started bool
	origin  trace.Time
	now     time.Duration

	stacks     stackTable
	goroutines map[trace.GoID]*goroutine
	procs      map[trace.ProcID]*proc
	threads    map[trace.ThreadID]struct{}
	groups     map[groupKey]*accounts.Group
	sites      map[siteKey]*site
	samples    sampleTable
	collector  collector

	running    int // goroutines on a P, less the collector's idle workers
	inSyscalls int // of the program's goroutines
	fullSlices int // time slices used up so far
}

func newBook() *book {
	return &book{
		stacks:     stackTable{generation: map[trace.Stack]*stack{}, byPCs: map[string]*stack{}},
		goroutines: map[trace.GoID]*goroutine{},
		procs:      map[trace.ProcID]*proc{},
		threads:    map[trace.ThreadID]struct{}{},
		groups:     map[groupKey]*accounts.Group{},
		sites:      map[siteKey]*site{},
	}
}

func (b *book) record(event *trace.Event) {
	kind := event.Kind()
	switch kind {
	case trace.EventSync:
		clear(b.stacks.generation)
		return
	case trace.EventStackSample:
		b.samples.add(b.groupOf(event.Goroutine()), b.stacks.intern(event.Stack()))
		return
	}
	b.advance(event.Time())
	switch kind {
	case trace.EventStateTransition:
		change := event.StateTransition()
		switch change.Resource.Kind {
		case trace.ResourceGoroutine:
			b.moveGoroutine(event, &change)
		case trace.ResourceProc:
			b.moveProc(event, &change)
		}
	case trace.EventMetric:
		b.measure(event.Metric())
	case trace.EventLabel:
		b.labelWorker(event.Label())
	case trace.EventRangeBegin:
		b.beginRange(event)
	case trace.EventRangeEnd:
		b.endRange(event)
	}
}

func (b *book) advance(to trace.Time) {
	if !b.started {
		b.started, b.origin = true, to
	}
	now := max(to.Sub(b.origin), b.now)
	b.run.Busy += time.Duration(b.running) * (now - b.now)
	b.now = now
}

func (b *book) measure(metric trace.Metric) {
	switch metric.Name {
	case "/sched/gomaxprocs:threads":
		b.run.Procs = max(b.run.Procs, int(metric.Value.Uint64()))
	case "/memory/classes/heap/objects:bytes":
		b.growHeap(metric.Value.Uint64())
	}
}

// close counts every open interval up to the last event.
func (b *book) close() *accounts.Run {
	b.run.Duration = b.now
	b.run.Threads = len(b.threads)
	b.run.Procs = cmp.Or(b.run.Procs, len(b.procs), 1)
	for _, id := range slices.Sorted(maps.Keys(b.goroutines)) {
		g := b.goroutines[id]
		b.strand(g)
		b.spend(g)
		b.retire(g)
	}
	b.run.Samples, b.run.GC.Triggers = b.samples.list, b.collector.triggers.list
	return &b.run
}

// sampleTable counts stacks by group, in the order of first sight.
type sampleTable struct {
	list  []accounts.Sample
	index map[sampleKey]int
}

type sampleKey struct {
	group *accounts.Group
	stack *stack
}

func (t *sampleTable) add(group *accounts.Group, at *stack) {
	i, ok := t.index[sampleKey{group, at}]
	if !ok {
		if t.index == nil {
			t.index = map[sampleKey]int{}
		}
		i = len(t.list)
		t.index[sampleKey{group, at}] = i
		t.list = append(t.list, accounts.Sample{Group: group, Stack: at.frames, Activity: at.frames.Activity()})
	}
	t.list[i].Count++
}
