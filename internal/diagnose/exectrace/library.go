package exectrace

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"golang.org/x/exp/trace"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report/units"
)

// maxOldTrace bounds a trace from before Go 1.22, which has no order until all of it is in memory.
const maxOldTrace = 200e6

// converter turns the events of x/exp/trace into ours.
type converter struct {
	out       *output
	origin    trace.Time
	slots     map[trace.GoID]Slot
	freeSlots []Slot
	stacks    map[trace.Stack]StackID // of this generation
	frames    []frameID
}

func decodeWithLibrary(header []byte, format int, r io.Reader, out *output) (err error) {
	counted := &countingReader{reader: r, limit: math.MaxInt64}
	if format < format122 {
		counted.limit = maxOldTrace
	}
	defer func() {
		if cause := recover(); cause != nil { // the library panics on some damaged input
			err = damaged(fmt.Sprint(cause))
		}
		if counted.failure != nil {
			err = counted.failure
		}
	}()
	// The library uses a bufio.Reader as it is, so this one says how far the library has read.
	input := bufio.NewReader(io.MultiReader(bytes.NewReader(header), counted))
	reader, err := trace.NewReader(input)
	if err != nil {
		return damaged(err.Error())
	}
	c := converter{out: out, slots: map[trace.GoID]Slot{}, stacks: map[trace.Stack]StackID{}}
	for first := true; ; first = false {
		event, err := reader.ReadEvent()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a cut
			return nil
		}
		if err != nil {
			return damaged(err.Error())
		}
		if first {
			c.origin = event.Time()
		}
		if event.Kind() == trace.EventSync { // before and after each generation
			out.whole = out.decoded
			out.decoded = headerSize + counted.count - int64(input.Buffered())
			clear(c.stacks)
			continue
		}
		if err := c.add(&event); err != nil {
			return err
		}
	}
}

func (c *converter) add(event *trace.Event) error {
	e := Event{
		Time:   time.Duration(event.Time() - c.origin),
		P:      Proc(event.Proc()),
		Thread: Thread(event.Thread()),
	}
	c.setGoroutine(&e, event.Goroutine())
	if c.convert(&e, event); e.Kind == 0 {
		return nil
	}
	if e.Time < 0 || e.P < NoProc || e.P == NoProc && e.Kind >= ProcStart && e.Kind <= ProcStatus {
		return damaged("a time or a P is out of range")
	}
	c.out.events = append(c.out.events, e)
	if e.Kind == GoStart {
		markCoroutineSwitch(c.out.events)
	}
	// A batch does not end within what may be a coroutine switch.
	midSwitch := e.Kind == GoUnblock || e.Kind == GoBlock || e.Kind == GoExit
	if c.out.batchIsFull() && !midSwitch || len(c.out.events) >= 2*batchEvents {
		return c.out.flush()
	}
	return nil
}

// markCoroutineSwitch recognizes the three events that the library makes of a switch, if events ends with them.
func markCoroutineSwitch(events []Event) {
	if len(events) < 3 {
		return
	}
	last := events[len(events)-3:]
	unblock, stop, start := &last[0], &last[1], &last[2]
	if unblock.Kind == GoUnblock && unblock.G == start.G && unblock.ByStack == NoStack && unblock.By == stop.G &&
		(stop.Kind == GoExit || stop.Kind == GoBlock && stop.Name == NoString) && start.Time-unblock.Time == 2 {
		unblock.Reason, stop.Reason, start.Reason = Coroutine, Coroutine, Coroutine
	}
}

func (c *converter) setGoroutine(e *Event, id trace.GoID) {
	e.G, e.GoID = NoSlot, 0
	if id != trace.NoGoroutine {
		e.G, e.GoID = c.slots[id], uint64(id)
	}
}

// convert leaves e.Kind zero for an event that the stream does not carry.
func (c *converter) convert(e *Event, event *trace.Event) {
	e.Stack = c.stack(event.Stack())
	switch kind := event.Kind(); kind {
	case trace.EventStateTransition:
		if change := event.StateTransition(); change.Resource.Kind == trace.ResourceGoroutine {
			c.convertGoroutine(e, &change)
		} else {
			convertProc(e, &change)
		}
	case trace.EventStackSample:
		e.Kind = CPUSample
	case trace.EventMetric:
		metric := event.Metric()
		if e.Kind = metricKinds[metric.Name]; e.Kind != 0 {
			e.Value = metric.Value.Uint64()
		}
	case trace.EventLabel:
		e.Kind, e.Name = Label, c.out.String(event.Label().Label)
	case trace.EventRangeBegin, trace.EventRangeActive, trace.EventRangeEnd:
		c.convertRange(e, kind, event.Range())
	case trace.EventTaskBegin:
		task := event.Task()
		e.Kind, e.Value, e.Name = TaskBegin, uint64(task.ID), c.out.String(task.Type)
		if task.Parent == trace.NoTask {
			task.Parent = 0
		}
		e.Detail = c.out.addDetail(Detail{Parent: uint64(task.Parent)})
	case trace.EventTaskEnd:
		e.Kind, e.Value = TaskEnd, uint64(event.Task().ID)
	case trace.EventRegionBegin, trace.EventRegionEnd:
		region := event.Region()
		e.Kind, e.Value, e.Name = RegionBegin, uint64(region.Task), c.out.String(region.Type)
		if kind == trace.EventRegionEnd {
			e.Kind = RegionEnd
		}
	case trace.EventLog:
		log := event.Log()
		e.Kind, e.Value, e.Name = Log, uint64(log.Task), c.out.String(log.Category)
		e.Detail = c.out.addDetail(Detail{Message: log.Message})
	}
}

var metricKinds = map[string]Kind{
	"/sched/gomaxprocs:threads":          GOMAXPROCS,
	"/memory/classes/heap/objects:bytes": HeapAlloc,
	"/gc/heap/goal:bytes":                HeapGoal,
}

var goStates = [...]State{
	trace.GoUndetermined: Undetermined, trace.GoNotExist: NotExist, trace.GoRunnable: Runnable,
	trace.GoRunning: Running, trace.GoWaiting: Waiting, trace.GoSyscall: Syscall,
}

func (c *converter) convertGoroutine(e *Event, change *trace.StateTransition) {
	id := change.Resource.Goroutine()
	from, to := change.Goroutine()
	by, byStack := e.G, e.Stack
	e.From, e.To, e.Stack = goStates[from], goStates[to], c.stack(change.Stack)
	if c.slots[id] == NoSlot {
		c.slots[id] = c.newSlot()
	}
	c.setGoroutine(e, id)
	switch {
	case e.From == e.To || e.From == Undetermined:
		e.Kind = GoStatus
		if e.To != Running {
			e.P = NoProc
		}
		if e.To == Waiting {
			e.Reason = c.out.reasons[e.Stack].implied
		}
	case e.From == NotExist:
		e.Kind, e.By, e.ByStack = GoCreate, by, byStack
		if e.To == Waiting {
			e.Reason = Coroutine
		}
	case e.To == NotExist:
		e.Kind = GoExit
		c.freeSlots = append(c.freeSlots, e.G)
		delete(c.slots, id)
	case e.From == Waiting:
		e.Kind, e.By, e.ByStack = GoUnblock, by, byStack
	case e.From == Syscall:
		e.Kind = GoSyscallEnd
	case e.To == Running:
		e.Kind = GoStart
	case e.To == Syscall:
		e.Kind = GoSyscallBegin
	case e.To == Runnable:
		e.Kind, e.Name, e.Reason = GoStop, c.out.String(change.Reason), stopReason(change.Reason)
	default:
		e.Kind, e.Name = GoBlock, c.out.String(change.Reason)
		e.Reason = c.out.reasons[e.Stack].refine(blockReason(change.Reason))
	}
}

func (c *converter) newSlot() Slot {
	if last := len(c.freeSlots) - 1; last >= 0 {
		slot := c.freeSlots[last]
		c.freeSlots = c.freeSlots[:last]
		return slot
	}
	c.out.slots++
	return Slot(c.out.slots - 1)
}

func convertProc(e *Event, change *trace.StateTransition) {
	e.P = Proc(change.Resource.Proc())
	switch from, to := change.Proc(); {
	case from == trace.ProcIdle && to == trace.ProcRunning:
		e.Kind = ProcStart
	case from == trace.ProcRunning && to == trace.ProcIdle:
		e.Kind = ProcStop
	case to == trace.ProcRunning:
		e.Kind, e.To = ProcStatus, Running
	default:
		e.Kind, e.To = ProcStatus, Idle
	}
}

var rangeKinds = map[string]map[trace.EventKind]Kind{
	"stop-the-world": {trace.EventRangeBegin: StopTheWorldBegin, trace.EventRangeEnd: StopTheWorldEnd},
	"GC concurrent mark phase": {
		trace.EventRangeBegin: GCBegin, trace.EventRangeActive: GCActive, trace.EventRangeEnd: GCEnd,
	},
	"GC mark assist": {
		trace.EventRangeBegin: AssistBegin, trace.EventRangeActive: AssistActive, trace.EventRangeEnd: AssistEnd,
	},
	"GC incremental sweep": {
		trace.EventRangeBegin: SweepBegin, trace.EventRangeActive: SweepActive, trace.EventRangeEnd: SweepEnd,
	},
}

func (c *converter) convertRange(e *Event, kind trace.EventKind, r trace.Range) {
	name, reason, _ := strings.Cut(r.Name, " (")
	e.Kind, e.Name = rangeKinds[name][kind], c.out.String(strings.TrimSuffix(reason, ")"))
	switch e.Kind {
	case AssistActive:
		c.setGoroutine(e, r.Scope.Goroutine())
	case SweepActive:
		e.P = Proc(r.Scope.Proc())
	}
}

func (c *converter) stack(handle trace.Stack) StackID {
	if handle == trace.NoStack {
		return NoStack
	}
	id, ok := c.stacks[handle]
	if !ok {
		c.frames = c.frames[:0]
		for f := range handle.Frames() {
			c.frames = append(c.frames, c.out.frame(summary.Frame{Function: f.Func, File: f.File, Line: int(f.Line)}))
		}
		id = c.out.stack(c.frames)
		c.stacks[handle] = id
	}
	return id
}

// countingReader remembers a failure to read, which the library would report as damage.
type countingReader struct {
	reader       io.Reader
	count, limit int64
	failure      error
}

func (r *countingReader) Read(p []byte) (int, error) {
	n, err := r.reader.Read(p)
	if r.count += int64(n); r.count > r.limit {
		err = fmt.Errorf("it is a trace from Go 1.21 or earlier, which has to load whole, and is over the limit of %s. "+
			"Record a shorter one, or use Go 1.22 or later", units.Bytes(float64(r.limit)))
	}
	if err != nil && !errors.Is(err, io.EOF) {
		r.failure = inputError(err)
	}
	return n, err
}
