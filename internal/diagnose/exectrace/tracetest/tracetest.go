// Package tracetest scripts the events of an execution trace, for tests of its consumers.
//
// A script has one clock, which only Advance moves:
//
//	tr := tracetest.New(2)
//	main := tr.Main()
//	worker := main.Go("main.work work.go:5", "main.main main.go:10").Start().Work("main.work work.go:7")
//	main.Block(exectrace.Receive, "runtime.chanrecv1; main.main main.go:11")
//	tr.Advance(50 * time.Millisecond)
//	worker.Wake(main, "runtime.chansend1; main.work work.go:8").Exit()
//	main.Start()
//	result := tr.Feed(consumer)
//
// A stack is its frames, innermost first, with semicolons between them. A frame is a function, and may go on
// with a space and file:line. A step that the runtime could not take panics.
package tracetest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// SamplePeriod is the CPU profiler's.
const SamplePeriod = 10 * time.Millisecond

// batchEvents is small, so that consumers meet the ends of batches.
const batchEvents = 7

// Trace is a script.
type Trace struct {
	now       time.Duration
	events    []exectrace.Event
	details   map[int]exectrace.Detail // by index in events
	interner  *exectrace.Interner
	procs     []proc
	slots     int
	freeSlots []exectrace.Slot
	lastGoID  uint64
	lastTask  uint64
}

type proc struct {
	started bool
	g       *G
}

// New starts a script with so many idle Ps.
func New(procs int) *Trace {
	t := &Trace{interner: exectrace.NewInterner(), details: map[int]exectrace.Detail{}, slots: 1, lastGoID: 1}
	t.SetProcs(procs)
	return t
}

// SetProcs changes GOMAXPROCS. The Ps that go must have no goroutine.
func (t *Trace) SetProcs(procs int) {
	t.stopVacantProcs()
	if procs < len(t.procs) && slices.ContainsFunc(t.procs[procs:], func(p proc) bool { return p.started }) {
		panic("tracetest: a P that is to go has a goroutine")
	}
	t.procs = append(t.procs, make([]proc, procs)...)[:procs]
	t.Metric(exectrace.GOMAXPROCS, uint64(procs))
}

// Now is the time of the next event.
func (t *Trace) Now() time.Duration { return t.now }

// Advance lets time pass. Ps with no goroutine stop first, and goroutines that Work are sampled.
func (t *Trace) Advance(d time.Duration) {
	if d > 0 {
		t.stopVacantProcs()
	}
	for end := t.now + d; t.now < end; {
		step := end - t.now
		working := t.working()
		for _, g := range working {
			step = min(step, SamplePeriod-g.unsampled)
		}
		t.now += step
		for _, g := range working {
			if g.unsampled += step; g.unsampled == SamplePeriod {
				g.unsampled = 0
				g.Sample(g.work)
			}
		}
	}
}

func (t *Trace) working() (working []*G) {
	for _, p := range t.procs {
		if p.g != nil && p.g.state == exectrace.Running && p.g.work != "" {
			working = append(working, p.g)
		}
	}
	return working
}

func (t *Trace) stopVacantProcs() {
	for id, p := range t.procs {
		if p.started && p.g == nil {
			t.procs[id].started = false
			t.Add(exectrace.Event{Kind: exectrace.ProcStop, P: exectrace.Proc(id), Thread: threadOf(exectrace.Proc(id))})
		}
	}
}

// threadOf gives each P a thread of its own.
func threadOf(p exectrace.Proc) exectrace.Thread {
	if p == exectrace.NoProc {
		return exectrace.NoThread
	}
	return exectrace.Thread(100 + int(p))
}

// Metric adds a GOMAXPROCS, HeapAlloc or HeapGoal event.
func (t *Trace) Metric(kind exectrace.Kind, value uint64) {
	t.Add(exectrace.Event{Kind: kind, Value: value, P: exectrace.NoProc, Thread: exectrace.NoThread})
}

// Add appends any event, at the present time.
func (t *Trace) Add(e exectrace.Event) {
	e.Time = t.now
	t.events = append(t.events, e)
}

// Stack returns the ID of a stack in the form that the package describes.
func (t *Trace) Stack(text string) exectrace.StackID {
	var stack summary.Stack
	for part := range strings.SplitSeq(text, ";") {
		function, place, _ := strings.Cut(strings.TrimSpace(part), " ")
		if function == "" {
			continue
		}
		frame := summary.Frame{Function: function}
		if place != "" {
			colon := strings.LastIndexByte(place, ':')
			line, err := strconv.Atoi(place[colon+1:])
			if colon < 0 || err != nil {
				panic(fmt.Sprintf("tracetest: %q is not file:line", place))
			}
			frame.File, frame.Line = place[:colon], line
		}
		stack = append(stack, frame)
	}
	return t.interner.Stack(stack)
}

// Feed gives the script so far to the consumers, as exectrace.Read would. The stream ends at the present time.
func (t *Trace) Feed(consumers ...exectrace.Consumer) exectrace.Result {
	if t.events[len(t.events)-1].Time < t.now {
		t.Metric(exectrace.GOMAXPROCS, uint64(len(t.procs)))
	}
	for first := 0; first < len(t.events); first += batchEvents {
		batch := &exectrace.Batch{Slots: t.slots, Tables: t.interner.Tables()}
		batch.Events = slices.Clone(t.events[first:min(first+batchEvents, len(t.events))])
		for i := range batch.Events {
			if detail, ok := t.details[first+i]; ok {
				batch.Events[i].Detail = uint16(len(batch.Details))
				batch.Details = append(batch.Details, detail)
			}
		}
		for _, consumer := range consumers {
			consumer.Consume(batch)
		}
	}
	return exectrace.Result{Tables: t.interner.Tables(), Duration: t.now}
}
