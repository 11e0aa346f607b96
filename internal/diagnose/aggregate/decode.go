package aggregate

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/exp/trace"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// errDamaged stands for all of the trace reader's errors, which mislead: a cut shows as an invalid stack ID.
var errDamaged = errors.New("damaged trace")

// decoder turns the events of one reader into steps.
type decoder struct {
	table   *stackTable
	ids     map[trace.Stack]stackID
	stacks  []*stack
	failure error
	// recent spares the map most look-ups, since a few stacks take nearly all events.
	recent [8]internedStack
	misses int
	// live counts the goroutines that the reader keeps a state for.
	live int
}

type internedStack struct {
	handle trace.Stack
	id     stackID
}

func newDecoder(table *stackTable) *decoder {
	return &decoder{table: table, ids: map[trace.Stack]stackID{trace.NoStack: 0}, stacks: []*stack{table.empty()}}
}

// run fills each buffer that emit returns, until the input ends or emit returns nil.
func (d *decoder) run(input io.Reader, buffer []packedStep, emit func(chunk) []packedStep) (err error) {
	c := chunk{packed: buffer}
	defer func() {
		if cause := recover(); cause != nil { // the reader panics on some damaged input
			err = fmt.Errorf("%w: %v", errDamaged, cause)
		}
		if len(c.packed) > 0 {
			emit(c.sealed(d.stacks))
		}
	}()
	reader, err := trace.NewReader(input)
	if err != nil {
		return errDamaged
	}
	return d.readAll(reader, &c, emit)
}

func (d *decoder) readAll(reader *trace.Reader, c *chunk, emit func(chunk) []packedStep) error {
	for d.failure == nil {
		event, err := reader.ReadEvent()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a cut
			return nil
		}
		if err != nil {
			return errDamaged
		}
		// Each of an event's methods copies it, so none is called for a field that goes unused.
		s := step{at: event.Time()}
		if kind := event.Kind(); kind != trace.EventStateTransition {
			d.convert(&s, kind, &event)
		} else if change := event.StateTransition(); change.Resource.Kind == trace.ResourceGoroutine {
			d.convertMove(&s, &event, &change)
		} else {
			s.kind, s.subject = procKind(change.Proc()), uint64(change.Resource.Proc())
			s.actor, s.thread = event.Goroutine(), threadID(event.Thread())
		}
		if c.put(&s); c.full() {
			if *c = (chunk{packed: emit(c.sealed(d.stacks))}); c.packed == nil {
				break
			}
		}
	}
	return d.failure
}

func (d *decoder) convert(s *step, kind trace.EventKind, event *trace.Event) {
	s.actor, s.proc = event.Goroutine(), int16(event.Proc())
	switch kind {
	case trace.EventSync:
		s.kind = boundary
	case trace.EventStackSample:
		s.kind, s.stack = cpuSample, d.intern(event.Stack())
	case trace.EventMetric:
		if metric := event.Metric(); metric.Value.Kind() == trace.ValueUint64 {
			s.kind, s.subject = metricKind(metric.Name), metric.Value.Uint64()
		}
	case trace.EventLabel:
		if label := event.Label(); label.Resource.Kind == trace.ResourceGoroutine && strings.HasPrefix(label.Label, "GC") {
			s.kind, s.subject = busyWorkerLabel, uint64(label.Resource.Goroutine())
			if strings.Contains(label.Label, "idle") {
				s.kind = idleWorkerLabel
			}
		}
	case trace.EventRangeBegin:
		if s.kind, _ = rangeKinds(event.Range().Name); s.kind == markBegins || s.kind == assistBegins {
			s.stack = d.intern(event.Stack())
		}
	case trace.EventRangeEnd:
		_, s.kind = rangeKinds(event.Range().Name)
	}
}

func (d *decoder) convertMove(s *step, event *trace.Event, change *trace.StateTransition) {
	from, to := change.Goroutine()
	s.kind, s.subject, s.to = goroutineMoves, uint64(change.Resource.Goroutine()), to
	switch {
	case from == to || from == trace.GoUndetermined:
		s.kind, s.stack = goroutineRestated, d.intern(change.Stack)
		d.live++
	case from == trace.GoNotExist:
		s.actor, s.stack, s.detail = event.Goroutine(), d.intern(event.Stack()), uint32(d.intern(change.Stack))
		d.live++
	case from == trace.GoRunnable:
		s.thread, s.proc = threadID(event.Thread()), int16(event.Proc())
	case from == trace.GoWaiting:
		s.actor, s.proc, s.stack = event.Goroutine(), int16(event.Proc()), d.intern(event.Stack())
	case to == trace.GoNotExist:
		s.proc = int16(event.Proc())
		d.live--
	case from == trace.GoRunning:
		s.proc, s.stack = int16(event.Proc()), d.intern(change.Stack)
		s.detail = uint32(stopReason(to, change.Reason, d.stacks[s.stack]))
	}
}

func (d *decoder) intern(handle trace.Stack) stackID {
	for _, recent := range &d.recent {
		if recent.handle == handle {
			return recent.id
		}
	}
	id, known := d.ids[handle]
	if !known {
		at, err := d.table.intern(handle)
		if err != nil {
			d.failure = err
			return 0
		}
		id = stackID(len(d.stacks))
		d.ids[handle], d.stacks = id, append(d.stacks, at)
	}
	d.recent[d.misses%len(d.recent)], d.misses = internedStack{handle, id}, d.misses+1
	return id
}

// stopReason translates the trace's word for why a goroutine stopped.
func stopReason(to trace.GoState, label string, at *stack) summary.Reason {
	switch {
	case to == trace.GoSyscall:
		return summary.Syscall
	case to == trace.GoRunnable && label == "runtime.Gosched":
		return summary.Yielded
	case to == trace.GoRunnable:
		return summary.Preempted
	case at.housekeeping:
		return summary.Internal
	}
	switch label {
	case "chan send":
		return summary.Send
	case "chan receive":
		return summary.Receive
	case "select":
		return summary.Select
	case "sync.(*Cond).Wait":
		return summary.Cond
	case "sync":
		return at.syncReason
	case "network":
		return summary.Network
	case "sleep":
		return summary.Sleep
	case "forever":
		return summary.Forever
	}
	return summary.Internal
}

func procKind(from, to trace.ProcState) stepKind {
	switch {
	case from == trace.ProcIdle && to == trace.ProcRunning:
		return procStarts
	case from == trace.ProcRunning && to == trace.ProcIdle:
		return procStops
	}
	return procRestated
}

func metricKind(name string) stepKind {
	switch name {
	case "/sched/gomaxprocs:threads":
		return procsMetric
	case "/memory/classes/heap/objects:bytes":
		return heapMetric
	}
	return tick
}

func rangeKinds(name string) (begins, ends stepKind) {
	switch {
	case name == "GC concurrent mark phase":
		return markBegins, markEnds
	case name == "GC mark assist":
		return assistBegins, assistEnds
	case name == "GC incremental sweep":
		return sweepBegins, sweepEnds
	case strings.HasPrefix(name, "stop-the-world (GC"):
		return pauseBegins, pauseEnds
	}
	return tick, tick
}
