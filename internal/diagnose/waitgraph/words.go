package waitgraph

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/diagnose/held"
	"github.com/schedscope/schedscope/internal/report/units"
)

// agreeing puts a number before the form of a verb that agrees with it.
func agreeing(n int, one, several string) string {
	if n == 1 {
		return "1 " + one
	}
	return units.Count(n) + " " + several
}

func goroutines(n int, one, several string) string {
	return agreeing(n, "goroutine "+one, "goroutines "+several)
}

func (g *graph) whereabouts(gr *group) string {
	at := g.locationOf(gr)
	text := fmt.Sprintf("in %s:%d", units.Function(at.Function), at.Line)
	if gr.endpoint != "" && gr.endpoint != units.Function(at.Function) {
		text += " for " + gr.endpoint
	}
	return text
}

// subject names what a group waits for.
func subject(gr *group) string {
	w := gr.wait
	switch {
	case w.kind == onPool:
		return "a database connection"
	case w.forWorker:
		return "a worker of a pool"
	case w.kind == onSlot && len(w.ops) > 0:
		return "a slot of " + nameOf(w.ops[0])
	case w.kind == onSlot:
		return "a slot of a semaphore"
	case len(w.ops) > 0:
		return nameOf(w.ops[max(0, slices.IndexFunc(w.ops, func(op *held.Op) bool { return op.Kind == held.Send }))])
	case w.kind.isLock() && w.address != 0:
		return fmt.Sprintf("the lock at %#x", w.address)
	case w.kind.isLock():
		return "a lock"
	case w.kind == onWaitGroup:
		return "a WaitGroup"
	case gr.stack.Has(pipeWrites...):
		return "an io.Pipe"
	case w.kind == onCond:
		return "a Cond"
	}
	return "a channel"
}

func nameOf(op *held.Op) string {
	if name := op.Object().Name(); strings.Contains(name, ".") {
		return name
	}
	return op.Text
}

func holdName(hold held.Hold) string {
	switch hold.Op.Kind {
	case held.TakeConn:
		return "a database connection"
	case held.Acquire, held.Release:
		return "a slot of " + nameOf(hold.Op)
	case held.RLock, held.RUnlock:
		return nameOf(hold.Op) + " for reading"
	}
	return nameOf(hold.Op)
}

// doing words what a group does, as in "waiting for Store.mu".
func doing(gr *group) string {
	switch w := gr.wait; {
	case w.kind == running:
		return "running"
	case w.kind == inSyscall:
		return "in a system call"
	case w.kind == asleep:
		return "sleeping"
	case w.kind == onSelect && gr.paced():
		return "waiting for a timer"
	case w.kind == onNetwork:
		return "waiting for the network"
	case w.kind == onOther, w.kind == forever:
		return "in " + gr.members[0].State
	case w.kind == onReadLock:
		return "waiting to read-lock " + subject(gr)
	case w.kind == onReaders:
		return "waiting for the readers of " + subject(gr)
	case w.kind.hasHolder(), w.kind == onWaitGroup:
		return "waiting for " + subject(gr)
	case w.sends():
		return "sending on " + subject(gr)
	case w.kind == onReceive:
		return "receiving from " + subject(gr)
	case w.kind == onSelect:
		return "in a select"
	}
	return "waiting on " + subject(gr)
}
