package exectrace

import (
	"fmt"
	"time"

	"github.com/schedscope/schedscope/internal/report/units"
)

// Window is a stretch of a trace. A To of zero is the trace's end, so the zero Window is all of it.
//
// A stream that is narrowed to a window looks like a trace that was recorded for just that time: it starts at
// zero, with a status for each goroutine and P.
type Window struct {
	From, To time.Duration
}

// windowFilter passes on the events in a window.
type windowFilter struct {
	Window
	next  Consumer
	batch Batch

	started, ended bool
	// state is kept up to the start of the window, and that of Ps up to its end.
	goroutines []goroutineState // by Slot
	procs      []Event          // the ProcStatus of each
	global     [Log + 1]Event   // by Kind, the last of each metric, and each range of no goroutine that is open
}

// goroutineState is what it takes to restate a goroutine.
type goroutineState struct {
	id        uint64
	stack     StackID
	label     StringID
	thread    Thread
	p         Proc
	state     State
	reason    Reason
	assisting bool
}

func (w *windowFilter) Consume(b *Batch) {
	w.batch.Events = w.batch.Events[:0]
	w.batch.Details, w.batch.Tables = b.Details, b.Tables
	if !w.ended {
		w.batch.Slots = b.Slots
	}
	if !w.started {
		w.goroutines = append(w.goroutines, make([]goroutineState, b.Slots-len(w.goroutines))...)
	}
	for i := range b.Events {
		e := &b.Events[i]
		if e.Time < w.From {
			w.track(e)
			continue
		}
		if !w.started {
			w.started = true
			w.restate()
		}
		if w.To > 0 && e.Time > w.To {
			w.afterEnd(*e)
			continue
		}
		w.trackProc(e)
		w.add(*e, e.Time-w.From)
	}
	w.flush()
}

func (w *windowFilter) add(e Event, at time.Duration) {
	e.Time = at
	if w.batch.Events = append(w.batch.Events, e); len(w.batch.Events) >= batchEvents {
		w.flush()
	}
}

func (w *windowFilter) flush() {
	if len(w.batch.Events) > 0 {
		w.next.Consume(&w.batch)
		w.batch.Events = w.batch.Events[:0]
	}
}

func (w *windowFilter) track(e *Event) {
	w.trackProc(e)
	g := &w.goroutines[e.G]
	switch e.Kind {
	case GOMAXPROCS, HeapAlloc, HeapGoal, StopTheWorldBegin:
		w.global[e.Kind] = *e
	case StopTheWorldEnd:
		w.global[StopTheWorldBegin] = Event{}
	case GCBegin, GCActive:
		w.global[GCActive] = Event{Kind: GCActive}
	case GCEnd:
		w.global[GCActive] = Event{}
	case AssistBegin, AssistActive, AssistEnd:
		g.assisting = e.Kind != AssistEnd
	case Label:
		g.label = e.Name
	case GoExit:
		*g = goroutineState{}
	}
	if e.Kind > GoStatus || e.Kind == GoExit {
		return
	}
	// A repeated status knows less than the transition before it did.
	if e.From != e.To {
		g.id, g.state, g.reason = e.GoID, e.To, e.Reason
		g.thread, g.p = e.Thread, e.P
		g.label = NoString
	}
	if e.Stack != NoStack && (e.From != e.To || g.stack == NoStack) {
		g.stack, g.reason = e.Stack, e.Reason
	}
}

func (w *windowFilter) trackProc(e *Event) {
	if e.Kind < ProcStart || e.Kind > ProcStatus {
		return
	}
	for id := len(w.procs); id <= int(e.P); id++ {
		w.procs = append(w.procs, idleProc(Proc(id)))
	}
	w.procs[e.P] = idleProc(e.P)
	if e.Kind == ProcStart || e.To == Running {
		w.procs[e.P].To, w.procs[e.P].Thread = Running, e.Thread
	}
}

func idleProc(id Proc) Event { return Event{Kind: ProcStatus, P: id, To: Idle, Thread: NoThread} }

// restate starts the stream with the state of everything.
func (w *windowFilter) restate() {
	for _, status := range w.procs {
		w.add(status, 0)
	}
	for slot, g := range w.goroutines {
		if g.state != Undetermined {
			w.restateGoroutine(Slot(slot), g)
		}
	}
	for _, e := range w.global {
		if e.Kind == 0 {
			continue
		}
		if e.Kind != StopTheWorldBegin || w.goroutines[e.G].id != e.GoID { // whoever wrote it may be gone
			e.G, e.GoID = NoSlot, 0
			e.P, e.Thread = NoProc, NoThread
		}
		w.add(e, 0)
	}
	w.goroutines = nil
}

func (w *windowFilter) restateGoroutine(slot Slot, g goroutineState) {
	about := Event{G: slot, GoID: g.id, P: NoProc, Thread: NoThread}
	if g.state == Running {
		about.P = g.p
	}
	if g.state == Running || g.state == Syscall {
		about.Thread = g.thread
	}
	status := about
	status.Kind, status.To, status.Stack = GoStatus, g.state, g.stack
	if g.state == Waiting {
		status.Reason = g.reason
	}
	w.add(status, 0)
	if g.assisting {
		about.Kind = AssistActive
		w.add(about, 0)
	}
	if g.label != NoString {
		about.Kind, about.Name = Label, g.label
		w.add(about, 0)
	}
}

// afterEnd passes on only the statuses of goroutines that have been idle from the start, which come late.
func (w *windowFilter) afterEnd(e Event) {
	length := w.To - w.From
	if !w.ended {
		w.ended = true
		// One more event takes the consumers' clocks to the end.
		last := idleProc(0)
		if len(w.procs) > 0 {
			last = w.procs[0]
		}
		w.add(last, length)
	}
	if e.Kind == GoStatus && e.From == Undetermined {
		// Its own slot may have been freed by an exit that the consumers have not seen.
		e.G = Slot(w.batch.Slots)
		w.batch.Slots++
		w.add(e, length)
	}
}

// narrow changes the result of the whole stream to that of the window.
func (w *windowFilter) narrow(result Result) (Result, error) {
	if result.Duration <= w.From {
		return Result{}, fmt.Errorf("the trace lasts %s, so it has nothing from %s on. Give an earlier --from",
			units.Duration(result.Duration), units.Duration(w.From))
	}
	if w.ended {
		result.Duration, result.Cut, result.EndsEarly = w.To, false, true
	}
	result.Duration -= w.From
	return result, nil
}
