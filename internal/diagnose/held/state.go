package held

import (
	"go/ast"
	"go/token"
	"slices"
)

// Hold is a lock, a slot or a connection that a goroutine has.
type Hold struct {
	// Op took it. For a slot that the goroutine was started with, it is the Release to come.
	Op *Op
	// Since is the line of the function that holds it: Op's, or that of a call of a wrapper.
	Since Place
	// Sure is set if it is held on every path to the place.
	Sure bool
	// Frame is the index of Since's function in the stack.
	Frame int

	// restored is set if the function had released its caller's hold before.
	restored bool
	// attempt is the call that may have failed to take it, and outcome and value name its results.
	attempt        ast.Node
	outcome, value string
}

// given is a release, or a Done, a close or a send, of something that the function had not taken.
type given struct {
	op   *Op
	sure bool
	// deferredAt is the defer statement that will do it, if it has not happened yet.
	deferredAt token.Pos
}

// state is what is known at a point of a function. It is never changed in place, and nil means unreachable.
type state struct {
	holds []Hold
	given []given
}

func (s *state) take(hold Hold) *state {
	object := hold.Op.Object()
	next := &state{holds: slices.Clone(s.holds), given: slices.DeleteFunc(slices.Clone(s.given), func(g given) bool {
		return g.op.Object() == object && !g.deferredAt.IsValid()
	})}
	hold.restored = len(next.given) < len(s.given)
	next.holds = slices.DeleteFunc(next.holds, func(h Hold) bool { return h.Op == hold.Op && h.Since == hold.Since })
	next.holds = append(next.holds, hold)
	return next
}

// give drops one hold of the object, and with it those that other paths took in its place.
func (s *state) give(op *Op, deferredAt token.Pos) *state {
	next := &state{holds: slices.Clone(s.holds), given: slices.Clone(s.given)}
	last := -1
	for i, hold := range s.holds {
		if hold.Op.Object() == op.Object() && (last < 0 || hold.Op.Text == op.Text || s.holds[last].Op.Text != op.Text) {
			last = i
		}
	}
	if last < 0 || deferredAt.IsValid() || s.holds[last].restored {
		next.given = slices.DeleteFunc(next.given, func(g given) bool { return g.op == op })
		next.given = append(next.given, given{op, true, deferredAt})
	}
	if last >= 0 && !deferredAt.IsValid() {
		next.holds = slices.Delete(next.holds, last, last+1)
		next.holds = slices.DeleteFunc(next.holds, func(h Hold) bool {
			return (!h.Sure || h.Op.Kind != Acquire) && h.Op.Object() == op.Object() && h.Op.Text == s.holds[last].Op.Text
		})
	}
	return next
}

func (s *state) has(object *Object) bool {
	return slices.ContainsFunc(s.holds, func(h Hold) bool { return h.Op.Object() == object })
}

func (s *state) hasSurely(object *Object) bool {
	return slices.ContainsFunc(s.holds, func(h Hold) bool { return h.Sure && h.Op.Object() == object })
}

// gives reports whether the object has been given, or will be by a deferred call.
func (s *state) gives(object *Object) (maybe, surely bool) {
	for _, g := range s.given {
		if g.op.Object() == object {
			maybe, surely = true, surely || g.sure
		}
	}
	return maybe, surely
}

func (s *state) defers(object *Object) bool {
	return slices.ContainsFunc(s.given, func(g given) bool { return g.op.Object() == object && g.deferredAt.IsValid() })
}

// join is the state where two paths meet.
func join(a, b *state) *state {
	if a == nil || a == b {
		return b
	}
	if b == nil {
		return a
	}
	joined := &state{}
	for _, side := range [][2]*state{{a, b}, {b, a}} {
		for _, hold := range side[0].holds {
			hold.Sure = hold.Sure && side[1].hasSurely(hold.Op.Object())
			if !slices.ContainsFunc(joined.holds, func(h Hold) bool { return h.Op == hold.Op && h.Since == hold.Since }) {
				joined.holds = append(joined.holds, hold)
			}
		}
		for _, g := range side[0].given {
			_, surely := side[1].gives(g.op.Object())
			g.sure = g.sure && surely
			if !slices.ContainsFunc(joined.given, func(other given) bool { return other.op == g.op }) {
				joined.given = append(joined.given, g)
			}
		}
	}
	return joined
}

// assuming returns the state on the branch where a condition has a truth value: an attempt that failed holds nothing.
func (s *state) assuming(condition ast.Expr, truth bool) *state {
	switch test := ast.Unparen(condition).(type) {
	case *ast.UnaryExpr:
		return s.assuming(test.X, !truth)
	case *ast.BinaryExpr:
		null, _ := test.Y.(*ast.Ident)
		switch {
		case test.Op == token.LAND && truth, test.Op == token.LOR && !truth:
			return s.assuming(test.X, truth).assuming(test.Y, truth)
		case test.Op == token.LAND, test.Op == token.LOR:
			return join(s.assuming(test.X, truth), s.assuming(test.X, !truth).assuming(test.Y, truth))
		case null != nil && null.Name == "nil":
			isNil := truth == (test.Op == token.EQL)
			return s.settle(test.X, isNil, !isNil)
		}
		return s
	case *ast.CallExpr:
		// errors.Is(err, ...) holds only for a failure.
		if len(test.Args) == 2 && truth {
			return s.settle(test.Args[0], false, true).settle(test, truth, true)
		}
	}
	return s.settle(ast.Unparen(condition), truth, true)
}

// settle keeps or drops the holds whose attempt, or whose value, the expression stands for.
func (s *state) settle(expr ast.Expr, succeeded, hasValue bool) *state {
	var name string
	if ident, ok := expr.(*ast.Ident); ok {
		name = ident.Name
	}
	next := &state{given: s.given}
	for _, hold := range s.holds {
		tested := hold.attempt == expr || name != "" && hold.outcome == name
		if tested && !succeeded || name != "" && hold.value == name && !hasValue {
			continue
		}
		if tested {
			hold.attempt, hold.outcome = nil, ""
		}
		next.holds = append(next.holds, hold)
	}
	return next
}
