package held

import (
	"go/ast"
	"slices"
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
				if prospect > best && (call.defers || call.Line > at.Line || underWay || r.program.sharedLoop(at, call.Line, r.object)) {
					best = prospect
				}
			}
		}
		innermost = false
	}
	return best
}

// sharedLoop reports whether a loop leads from a place to a line, and does not make the object anew.
func (p *Program) sharedLoop(at Place, line int, object *Object) bool {
	return at.Func != nil && slices.ContainsFunc(at.Func.loops, func(loop ast.Stmt) bool {
		return p.covers(loop, at.Line) && p.covers(loop, line) && !slices.ContainsFunc(object.origins(), func(origin Place) bool {
			return origin.Func == at.Func && p.covers(loop, origin.Line)
		})
	})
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

// MadeInLoop reports whether one call of a function may make several of the channel.
func (p *Program) MadeInLoop(channel *Object) bool {
	return slices.ContainsFunc(channel.origins(), func(at Place) bool {
		return at.Func != nil && slices.ContainsFunc(at.Func.loops, func(loop ast.Stmt) bool { return p.covers(loop, at.Line) })
	})
}
