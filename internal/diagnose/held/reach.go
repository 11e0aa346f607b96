package held

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

// Prospect says whether a goroutine can still come to an operation.
type Prospect uint8

const (
	Never Prospect = iota
	// BySpawning means that only a goroutine which it has yet to start can.
	BySpawning
	Itself
)

// Reach knows who can come to some operations on an object, without making a new object on the way.
type Reach struct {
	// FromOutside is set if a library can, by calling a handler or a callback.
	FromOutside bool

	program *Program
	object  *Object
	ops     map[*Func][]*Op
	onEntry map[*Func]Prospect
}

type reachKey struct {
	object *Object
	kinds  string
}

// Reach follows the calls back from the operations of some kinds on an object.
func (p *Program) Reach(object *Object, kinds ...Kind) *Reach {
	key := reachKey{object, string(kindBytes(kinds))}
	if p.reaches[key] == nil {
		r := &Reach{program: p, object: object, ops: map[*Func][]*Op{}, onEntry: map[*Func]Prospect{}}
		for _, op := range object.Ops(kinds...) {
			r.ops[op.Func] = append(r.ops[op.Func], op)
			r.enter(op.Func, Itself)
		}
		p.reaches[key] = r
	}
	return p.reaches[key]
}

func kindBytes(kinds []Kind) (bytes []byte) {
	for _, kind := range kinds {
		bytes = append(bytes, byte(kind))
	}
	return bytes
}

func (r *Reach) enter(f *Func, prospect Prospect) {
	if r.onEntry[f] >= prospect || r.object.MadeBy(f) {
		return
	}
	r.onEntry[f], r.FromOutside = prospect, r.FromOutside || f.entry
	for _, call := range f.callers {
		r.enter(call.Func, call.limit(prospect))
	}
}

func (c *callSite) limit(prospect Prospect) Prospect {
	if c.spawns {
		return min(prospect, BySpawning)
	}
	return prospect
}

// From says whether a goroutine can come to the operations from where it is. The stack starts with the innermost frame.
func (r *Reach) From(stack []Place) (best Prospect) {
	innermost := true
	for _, at := range stack {
		if at.Func == nil {
			continue
		}
		for _, op := range r.ops[at.Func] {
			if op.deferred || op.Line >= at.Line || r.program.sharedLoop(at, op.Line, r.object) {
				return Itself
			}
		}
		for _, call := range at.Func.calls {
			// The inner frames tell what is left of the call that is under way.
			underWay := call.Line == at.Line && (innermost || call.callback)
			for _, callee := range call.callees() {
				prospect := call.limit(r.onEntry[callee])
				if prospect > best &&
					(call.defers || call.Line > at.Line || underWay || r.program.sharedLoop(at, call.Line, r.object)) {
					best = prospect
				}
			}
		}
		innermost = false
	}
	return best
}

// Besides reports whether the loop around a place comes to the operations on another of its lines.
func (r *Reach) Besides(at Place) bool {
	elsewhere := func(line int) bool { return line != at.Line && r.program.sharedLoop(at, line, r.object) }
	return slices.ContainsFunc(r.ops[at.Func], func(op *Op) bool { return elsewhere(op.Line) }) ||
		slices.ContainsFunc(at.Func.calls, func(call *callSite) bool {
			return !call.spawns && elsewhere(call.Line) &&
				slices.ContainsFunc(call.callees(), func(f *Func) bool { return r.onEntry[f] == Itself })
		})
}

// sharedLoop reports whether a loop leads from a place to a line, and does not make the object anew.
func (p *Program) sharedLoop(at Place, line int, object *Object) bool {
	return at.Func != nil && slices.ContainsFunc(at.Func.loops, func(loop ast.Stmt) bool {
		return p.covers(loop, at.Line) && p.covers(loop, line) &&
			!slices.ContainsFunc(object.origins(), func(origin Place) bool {
				return origin.Func == at.Func && p.inBody(loop, origin.Line)
			})
	})
}

// inBody leaves out the loop's first line, whose range expression runs only once.
func (p *Program) inBody(loop ast.Stmt, line int) bool {
	return p.covers(loop, line) && line > p.line(loop.Pos())
}

// StartedByMaker reports whether f is started as a goroutine by a function that makes the object.
func (o *Object) StartedByMaker(f *Func) bool {
	return slices.ContainsFunc(f.callers, func(call *callSite) bool { return call.spawns && o.MadeBy(call.Func) })
}

// StartedOncePer reports whether each new object gets at most one goroutine that starts in f.
func (p *Program) StartedOncePer(f *Func, object *Object) bool {
	return len(f.callers) > 0 && !slices.ContainsFunc(f.callers, func(call *callSite) bool {
		return !call.spawns || !object.MadeBy(call.Func) || p.sharedLoop(call.Place, call.Line, object)
	})
}

// Several reports whether one call of a function may use several of a local channel at a time:
// it keeps them in a list, or makes them in a loop for stages that pass values from one to the next.
func (p *Program) Several(channel *Object) bool {
	inLoop := slices.ContainsFunc(channel.origins(), func(at Place) bool {
		return at.Func != nil &&
			slices.ContainsFunc(at.Func.loops, func(loop ast.Stmt) bool { return p.inBody(loop, at.Line) })
	})
	chained := slices.ContainsFunc(channel.Ops(Send), func(send *Op) bool {
		return slices.ContainsFunc(channel.Ops(Receive), func(receive *Op) bool { return receive.Func == send.Func })
	})
	return channel.listed || inLoop && chained
}

// OncePerMessage reports whether an operation is in the loop that a receive heads, so that it answers one message.
func (p *Program) OncePerMessage(op, receive *Op) bool {
	return !op.deferred && op.Func == receive.Func && p.sharedLoop(receive.Place, op.Line, op.Object())
}

// StaysOnOneChannel reports whether a receive is in a loop and on a field of its method's receiver,
// so that its goroutine serves that one value's channel.
func (p *Program) StaysOnOneChannel(receive *Op) bool {
	field, ofReceiver := strings.CutPrefix(receive.Text, receive.Func.receiverName+".")
	return ofReceiver && token.IsIdentifier(field) && p.sharedLoop(receive.Place, receive.Line, receive.Object())
}

// NeedsLock reports whether every way to an operation takes a lock first, in its function or in those that call it.
func (p *Program) NeedsLock(op *Op, lock *Object) bool {
	return needsLock(op.Place, lock, deepestWrapper)
}

func needsLock(at Place, lock *Object, depth int) bool {
	if slices.ContainsFunc(lock.Ops(Lock, RLock), func(op *Op) bool { return op.Func == at.Func && op.Line < at.Line }) {
		return true
	}
	return depth > 0 && len(at.Func.callers) > 0 && !at.Func.entry &&
		!slices.ContainsFunc(at.Func.callers, func(call *callSite) bool { return !needsLock(call.Place, lock, depth-1) })
}

// NeverClosed reports whether nothing in the source calls a function that closes the channel.
func (o *Object) NeverClosed() bool {
	return !o.Foreign() &&
		!slices.ContainsFunc(o.Ops(Close, Send), func(op *Op) bool {
			return len(op.Func.callers) > 0 || op.Func.parent != nil
		})
}

// StartedInLoop reports whether some go statement that starts f is in a loop, as that of a pool's workers is.
func (p *Program) StartedInLoop(f *Func) bool {
	return slices.ContainsFunc(f.callers, func(call *callSite) bool { return call.spawns && p.InLoop(call.Place) })
}
