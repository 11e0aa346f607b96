package tracetest

import (
	"fmt"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
)

// G is a goroutine in a script. Most of its methods return it, so that steps can be chained.
type G struct {
	ID   uint64
	Slot exectrace.Slot

	trace     *Trace
	state     exectrace.State
	p         exectrace.Proc
	work      string
	unsampled time.Duration
}

func (t *Trace) newG(id uint64, state exectrace.State) *G {
	g := &G{ID: id, trace: t, state: state, p: exectrace.NoProc}
	if last := len(t.freeSlots) - 1; last >= 0 {
		g.Slot, t.freeSlots = t.freeSlots[last], t.freeSlots[:last]
	} else {
		g.Slot = exectrace.Slot(t.slots)
		t.slots++
	}
	return g
}

func (t *Trace) nextGoID() uint64 {
	t.lastGoID++
	return t.lastGoID
}

// Main adds goroutine 1, which is running.
func (t *Trace) Main() *G {
	g := t.newG(1, exectrace.Undetermined)
	g.takeProc()
	return g.move(exectrace.Undetermined, exectrace.Running, exectrace.Event{Kind: exectrace.GoStatus})
}

// Parked adds a goroutine that has been waiting since before the trace.
func (t *Trace) Parked(reason exectrace.Reason, stack string) *G {
	status := exectrace.Event{Kind: exectrace.GoStatus, Reason: reason, Stack: t.Stack(stack)}
	return t.newG(t.nextGoID(), exectrace.Undetermined).move(exectrace.Undetermined, exectrace.Waiting, status)
}

// Go creates a runnable goroutine that starts in entry, from a go statement with this stack.
func (g *G) Go(entry, stack string) *G {
	t := g.trace
	child := t.newG(t.nextGoID(), exectrace.NotExist)
	child.state = exectrace.Runnable
	g.actOn(child, stack, exectrace.Event{Kind: exectrace.GoCreate, From: exectrace.NotExist, Stack: t.Stack(entry)})
	return child
}

// Start runs g on the first P that has no goroutine.
func (g *G) Start() *G {
	g.takeProc()
	return g.move(exectrace.Runnable, exectrace.Running, exectrace.Event{Kind: exectrace.GoStart})
}

// Work has Advance sample g with this stack, once for each SamplePeriod that it runs. An empty stack ends that.
func (g *G) Work(stack string) *G {
	g.work = stack
	return g
}

// Run lets time pass, for all goroutines.
func (g *G) Run(d time.Duration) *G {
	g.expect(exectrace.Running)
	g.trace.Advance(d)
	return g
}

// Block parks g.
func (g *G) Block(reason exectrace.Reason, stack string) *G {
	return g.stop(exectrace.GoBlock, exectrace.Waiting, reason, stack)
}

// Preempt takes g's P, and leaves it runnable.
func (g *G) Preempt(stack string) *G {
	return g.stop(exectrace.GoStop, exectrace.Runnable, exectrace.Preempted, stack)
}

// Yield is runtime.Gosched.
func (g *G) Yield(stack string) *G {
	return g.stop(exectrace.GoStop, exectrace.Runnable, exectrace.Yielded, stack)
}

// Exit ends g.
func (g *G) Exit() {
	g.stop(exectrace.GoExit, exectrace.NotExist, exectrace.NoReason, "")
	g.trace.freeSlots = append(g.trace.freeSlots, g.Slot)
}

// Wake has g make other runnable, from this stack. It returns g.
func (g *G) Wake(other *G, stack string) *G {
	other.expect(exectrace.Waiting)
	other.state = exectrace.Runnable
	g.actOn(other, stack, exectrace.Event{Kind: exectrace.GoUnblock, From: exectrace.Waiting})
	return g
}

// Ready makes g runnable with no waker, as a timer or the network does.
func (g *G) Ready() *G {
	return g.move(exectrace.Waiting, exectrace.Runnable, exectrace.Event{Kind: exectrace.GoUnblock})
}

// Syscall has g enter a syscall. It keeps its P.
func (g *G) Syscall(stack string) *G {
	begin := exectrace.Event{Kind: exectrace.GoSyscallBegin, Stack: g.trace.Stack(stack)}
	return g.move(exectrace.Running, exectrace.Syscall, begin)
}

// Return ends g's syscall.
func (g *G) Return() *G {
	return g.move(exectrace.Syscall, exectrace.Running, exectrace.Event{Kind: exectrace.GoSyscallEnd})
}

// Sample adds one CPU sample.
func (g *G) Sample(stack string) *G { return g.Emit(exectrace.CPUSample, "", stack) }

// Emit adds an event that changes no state, such as GCBegin, AssistEnd, StopTheWorldBegin or Label.
func (g *G) Emit(kind exectrace.Kind, name, stack string) *G { return g.annotate(kind, 0, name, stack) }

// BeginTask returns the new task's ID. A parent of zero is none.
func (g *G) BeginTask(name string, parent uint64, stack string) uint64 {
	t := g.trace
	t.lastTask++
	t.details[len(t.events)] = exectrace.Detail{Parent: parent}
	g.annotate(exectrace.TaskBegin, t.lastTask, name, stack)
	return t.lastTask
}

// EndTask ends a task.
func (g *G) EndTask(task uint64) *G { return g.annotate(exectrace.TaskEnd, task, "", "") }

// BeginRegion starts a region. A task of zero is none.
func (g *G) BeginRegion(task uint64, name, stack string) *G {
	return g.annotate(exectrace.RegionBegin, task, name, stack)
}

// EndRegion ends a region.
func (g *G) EndRegion(task uint64, name string) *G {
	return g.annotate(exectrace.RegionEnd, task, name, "")
}

// Log is trace.Log.
func (g *G) Log(task uint64, category, message string) *G {
	g.trace.details[len(g.trace.events)] = exectrace.Detail{Message: message}
	return g.annotate(exectrace.Log, task, category, "")
}

func (g *G) annotate(kind exectrace.Kind, task uint64, name, stack string) *G {
	t := g.trace
	g.add(exectrace.Event{Kind: kind, Value: task, Name: t.interner.String(name), Stack: t.Stack(stack)})
	return g
}

func (g *G) stop(kind exectrace.Kind, to exectrace.State, reason exectrace.Reason, stack string) *G {
	g.move(exectrace.Running, to, exectrace.Event{Kind: kind, Reason: reason, Stack: g.trace.Stack(stack)})
	g.trace.procs[g.p].g = nil
	g.p = exectrace.NoProc
	return g
}

func (g *G) move(from, to exectrace.State, e exectrace.Event) *G {
	g.expect(from)
	g.state = to
	e.From, e.To = from, to
	g.add(e)
	return g
}

func (g *G) add(e exectrace.Event) {
	e.G, e.GoID = g.Slot, g.ID
	e.P, e.Thread = g.p, threadOf(g.p)
	g.trace.Add(e)
}

// actOn adds an event in which g makes other runnable.
func (g *G) actOn(other *G, stack string, e exectrace.Event) {
	g.expect(exectrace.Running)
	e.G, e.GoID, e.To = other.Slot, other.ID, exectrace.Runnable
	e.By, e.ByStack = g.Slot, g.trace.Stack(stack)
	e.P, e.Thread = g.p, threadOf(g.p)
	g.trace.Add(e)
}

// takeProc prefers a P that is awake.
func (g *G) takeProc() {
	t := g.trace
	id := slices.Index(t.procs, proc{started: true})
	if id < 0 {
		if id = slices.Index(t.procs, proc{}); id < 0 {
			panic(fmt.Sprintf("tracetest: no P is free for goroutine %d at %v", g.ID, t.now))
		}
		t.Add(exectrace.Event{Kind: exectrace.ProcStart, P: exectrace.Proc(id), Thread: threadOf(exectrace.Proc(id))})
	}
	t.procs[id] = proc{started: true, g: g}
	g.p = exectrace.Proc(id)
}

func (g *G) expect(state exectrace.State) {
	if g.state != state {
		panic(fmt.Sprintf("tracetest: goroutine %d is %v at %v, and not %v", g.ID, g.state, g.trace.now, state))
	}
}
