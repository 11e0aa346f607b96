package held

import (
	"go/ast"
	"slices"
)

// findSemaphores turns the sends and receives of a buffered channel into Acquire and Release,
// if one goroutine does first the one and then the other.
func (p *Program) findSemaphores() {
	seen := map[*Object]bool{}
	for _, op := range p.Ops(Send) {
		channel := op.Object()
		if seen[channel] || !channel.buffered {
			continue
		}
		seen[channel] = true
		sends, receives := channel.Ops(Send), channel.Ops(Receive)
		carriesValues := slices.ContainsFunc(receives, func(op *Op) bool { return !op.discards || op.blocksInSelect() })
		filled := slices.ContainsFunc(sends, func(op *Op) bool { return channel.MadeBy(op.Func) })
		ranged := slices.ContainsFunc(receives, func(op *Op) bool { return op.ranges })
		switch {
		case !carriesValues && p.paired(channel, Send):
			relabel(sends, Acquire)
			relabel(receives, Release)
		case filled && !ranged && p.paired(channel, Receive):
			relabel(receives, Acquire)
			relabel(sends, Release)
		}
	}
}

func relabel(ops []*Op, kind Kind) {
	for _, op := range ops {
		op.Kind = kind
	}
}

func (o *Op) blocksInSelect() bool {
	return o.choice != nil && !slices.ContainsFunc(o.choice.Body.List, func(clause ast.Stmt) bool {
		return clause.(*ast.CommClause).Comm == nil
	})
}

// mayTakeSlot is false for an operation that only leaves a signal, or drops a message to make room for a newer one.
func (o *Op) mayTakeSlot() bool {
	hasBody := func(clause ast.Stmt) bool { return len(clause.(*ast.CommClause).Body) > 0 }
	ignoresOutcome := o.choice != nil && !o.blocksInSelect() && !slices.ContainsFunc(o.choice.Body.List, hasBody)
	usesValue := func(receive *Op) bool { return !receive.discards }
	dropsValue := o.discards && slices.ContainsFunc(o.Object().Ops(Receive), usesValue)
	return !ignoresOutcome && !dropsValue
}

// deepestWrapper is how many calls away from their user an acquire and a release may be.
const deepestWrapper = 3

// use is a send or a receive as a function sees it, perhaps through calls.
type use struct {
	*Op
	line            int
	spawned, defers bool
}

// paired reports whether some function does first itself, and later the opposite.
func (p *Program) paired(channel *Object, first Kind) bool {
	uses := map[*Func][]use{}
	var add func(f *Func, u use, depth int)
	add = func(f *Func, u use, depth int) {
		uses[f] = append(uses[f], u)
		if channel.Local() && channel.MadeBy(f) { // each call has another
			return
		}
		for _, call := range f.callers {
			if depth < deepestWrapper {
				add(call.Func, use{u.Op, call.Line, u.spawned || call.spawns, u.defers || call.defers}, depth+1)
			}
		}
	}
	for _, op := range channel.Ops(Send, Receive) {
		if op.Kind != first || op.mayTakeSlot() {
			add(op.Func, use{Op: op, line: op.Line}, 0)
		}
	}
	for f, inFunc := range uses {
		for _, before := range inFunc {
			for _, after := range inFunc {
				if before.Kind != first || before.spawned || after.Kind == first || after.line <= before.line {
					continue
				}
				// A worker that takes a job and may queue another is no pool.
				if first == Send || after.defers || !p.Repeats(before.Op) && !channel.MadeBy(f) {
					return true
				}
			}
		}
	}
	return false
}
