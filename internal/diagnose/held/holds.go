package held

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// Holds lists what a goroutine has, the first taken first. The stack starts with the innermost frame.
func (p *Program) Holds(stack []Place) (holds []Hold) {
	for i, at := range slices.Backward(stack) {
		s := p.stateAt(at)
		if s == nil {
			continue
		}
		if slices.ContainsFunc(at.Func.callers, func(call *callSite) bool { return call.spawns }) &&
			!slices.ContainsFunc(stack[i+1:], Place.known) {
			holds = slices.DeleteFunc(p.startedWith(at.Func, i), func(h Hold) bool {
				return slices.ContainsFunc(stack, func(at Place) bool { return p.betweenJobs(at, h.Op.Object()) })
			})
		}
		for _, hold := range s.holds {
			hold.Frame = i
			holds = append(holds, hold)
		}
		ranAfter := p.runningDefer(stack, i)
		for _, g := range s.given {
			happened := !g.deferredAt.IsValid() || ranAfter.IsValid() && g.deferredAt > ranAfter
			at := slices.IndexFunc(holds, func(h Hold) bool { return h.Op.Object() == g.op.Object() })
			if happened && g.sure && at >= 0 {
				holds = slices.Delete(holds, at, at+1)
			}
		}
	}
	return holds
}

func (at Place) known() bool { return at.Func != nil }

func (p *Program) stateAt(at Place) *state {
	if at.Func == nil {
		return nil
	}
	flow := p.flowOf(at.Func)
	for line := at.Line; line >= at.Func.from; line-- {
		if s := flow.atLine[line]; s != nil {
			return s
		}
	}
	return nil
}

// startedWith lists the locks and slots that a goroutine releases for the one that started it.
func (p *Program) startedWith(f *Func, frame int) (holds []Hold) {
	for _, op := range ofKind(p.flowOf(f).gives, Release, Unlock, RUnlock) {
		if op.Kind == Release && op.Object().MadeBy(op.Func) { // it fills a new pool
			continue
		}
		holds = append(holds, Hold{Op: op, Since: Place{f, f.from}, Sure: true, Frame: frame})
	}
	return holds
}

// runningDefer returns the defer statement whose call a frame is in, if it is in one. Those after it have run.
func (p *Program) runningDefer(stack []Place, i int) token.Pos {
	if i == 0 || stack[i-1].Func == nil {
		return token.NoPos
	}
	at, found := stack[i], token.NoPos
	for _, call := range at.Func.calls {
		switch {
		case !slices.Contains(call.callees(), stack[i-1].Func):
		case call.defers && call.Line <= at.Line:
			found = call.node.Pos()
		case call.Line == at.Line:
			return token.NoPos
		}
	}
	return found
}

// SameValue reports whether an operation in a stack's frame is on the very lock that an outer frame holds,
// and not on that of another value: both name one field of the receiver, and each call between passes it on.
func (p *Program) SameValue(stack []Place, hold Hold, op *Op, frame int) bool {
	if !hold.Sure || hold.Op.Object() != op.Object() || hold.Op.Func != hold.Since.Func || hold.Frame <= frame {
		return false
	}
	held, isField := strings.CutPrefix(hold.Op.Text+".", hold.Op.Func.receiverName+".")
	if !isField || op.Text+"." != op.Func.receiverName+"."+held {
		return false
	}
	return !slices.ContainsFunc(stack[frame+1:hold.Frame+1], func(at Place) bool {
		return at.Func == nil || !slices.ContainsFunc(at.Func.calls, func(call *callSite) bool {
			method, ok := call.node.Fun.(*ast.SelectorExpr)
			return ok && call.Line == at.Line && types.ExprString(method.X) == at.Func.receiverName
		})
	})
}

// Skip is a way out of a function, or on to a loop's next pass, that leaves out a release.
type Skip struct {
	Place
	// Op is what was taken, or else the Done, the close or the send that is skipped.
	Op *Op
	// Since is the line where it was taken.
	Since Place
	// Sure is set if every path to this way out has the fault.
	Sure bool
}

// ReleasedOnAnotherPath reports whether the function has the release that this way out skips.
func (s Skip) ReleasedOnAnotherPath() bool {
	return slices.ContainsFunc(s.Func.ops, s.Op.Object().releasedBy)
}

func (o *Object) releasedBy(op *Op) bool { return op.Kind.gives() && op.Object() == o }

// mayRelease reports whether a call may release the object for its caller.
func (p *Program) mayRelease(call *callSite, object *Object) bool {
	return slices.ContainsFunc(call.callees(), func(f *Func) bool {
		return slices.ContainsFunc(p.flowOf(f).gives, object.releasedBy)
	})
}

// Unreleased lists the ways out that still hold what the operations took, the surest first.
func (p *Program) Unreleased(takes []*Op) (skips []Skip) {
	takes = slices.DeleteFunc(slices.Clone(takes), func(op *Op) bool { return op.Kind == TakeBody && !isResponse(op) })
	var funcs []*Func
	for _, op := range takes {
		funcs = append(funcs, op.Func)
	}
	seen := map[*Func]bool{}
	for ; len(funcs) > 0; funcs = funcs[1:] {
		f := funcs[0]
		if seen[f] || f.implementsLock {
			continue
		}
		seen[f] = true
		flow := p.flowOf(f)
		if len(flow.takes) > 0 {
			for _, call := range f.callers {
				funcs = append(funcs, call.Func)
			}
		}
		for _, e := range flow.exits {
			for _, hold := range e.state.holds {
				if slices.Contains(takes, hold.Op) && p.forgets(flow, e, hold) {
					skips = addSkip(skips, Skip{Place{f, e.line}, hold.Op, hold.Since, hold.Sure})
				}
			}
		}
		// A loop that never ends has no way out, but comes back to the line with the last one still open.
		for _, op := range f.ops {
			s := flow.atLine[op.Line]
			if s != nil && slices.Contains(takes, op) && len(op.Object().Ops(Finish, Unlock, RUnlock, Release)) == 0 &&
				s.has(op.Object()) {
				skips = addSkip(skips, Skip{op.Place, op, op.Place, true})
			}
		}
	}
	return surestFirst(skips)
}

func (p *Program) forgets(flow *flow, e exit, hold Hold) bool {
	handedOn := slices.ContainsFunc(flow.takes, func(h Hold) bool { return h.Op == hold.Op }) &&
		(!e.fails || hold.attempt != nil)
	takenBeforeLoop := e.loop != nil && !p.covers(e.loop, hold.Since.Line)
	return !handedOn && !takenBeforeLoop && !hold.restored && !e.state.defers(hold.Op.Object())
}

// Skipped lists the ways out of the functions with these operations that come to none of them, the surest first.
func (p *Program) Skipped(ops []*Op) (skips []Skip) {
	for _, op := range ops {
		for _, e := range p.flowOf(op.Func).exits {
			maybe, surely := e.state.gives(op.Object())
			inLoop := slices.ContainsFunc(op.Func.loops, func(loop ast.Stmt) bool { return p.covers(loop, op.Line) })
			switch {
			case surely, op.choice != nil:
			case e.loop != nil && p.covers(e.loop, op.Line) && op.Line > e.line,
				e.loop == nil && !inLoop:
				skips = addSkip(skips, Skip{Place{op.Func, e.line}, op, op.Place, !maybe})
			}
		}
	}
	return surestFirst(skips)
}

func addSkip(skips []Skip, skip Skip) []Skip {
	if slices.ContainsFunc(skips, func(s Skip) bool { return s.Place == skip.Place }) {
		return skips
	}
	return append(skips, skip)
}

func surestFirst(skips []Skip) []Skip {
	// One way out among several is the usual slip. If all skip it, the release is likelier to be where it was not seen.
	inFunc := map[*Func]int{}
	for _, s := range skips {
		inFunc[s.Func]++
	}
	doubt := func(s Skip) (doubt int) {
		if !s.Sure {
			doubt += len(skips)
		}
		if !s.ReleasedOnAnotherPath() {
			doubt++
		}
		return doubt + inFunc[s.Func]
	}
	slices.SortStableFunc(skips, func(a, b Skip) int { return cmp.Compare(doubt(a), doubt(b)) })
	return skips
}

// Undeferred lists the places that take the object and release it without defer, so that a recovered panic
// would leave it taken. Those come first that have the most between them that can panic.
func (p *Program) Undeferred(takes []*Op) (found []*Op) {
	risks := map[*Op]int{}
	for _, op := range takes {
		flow := p.flowOf(op.Func)
		ast.Inspect(op.Func.body, func(node ast.Node) bool {
			var risk int
			switch node := node.(type) {
			case *ast.TypeAssertExpr:
				risk = 3
			case *ast.IndexExpr, *ast.SliceExpr, *ast.StarExpr:
				risk = 1
			case *ast.CallExpr:
				if !slices.ContainsFunc(op.Func.ops, func(other *Op) bool { return other.node == node }) {
					risk = 2
				}
			}
			if risk > 0 {
				s := flow.atLine[p.line(node.Pos())]
				if s != nil && !s.defers(op.Object()) &&
					slices.ContainsFunc(s.holds, func(h Hold) bool { return h.Op == op }) {
					risks[op] += risk
				}
			}
			return true
		})
		if risks[op] > 0 {
			found = append(found, op)
		}
	}
	slices.SortStableFunc(found, func(a, b *Op) int { return cmp.Compare(risks[b], risks[a]) })
	return found
}
