package source

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// InLoop reports whether the frame's line is in a loop of its own function.
func (t *Tree) InLoop(frame summary.Frame) bool {
	return len(t.source(frame).scopeOf(frame).loops) > 0
}

// SendsFirst reports whether the frame's function sends on a channel before
// it reaches the frame's line, in the same pass of any loop around that line.
func (t *Tree) SendsFirst(frame summary.Frame) (sends bool) {
	f := t.source(frame)
	within := f.scopeOf(frame).iteration()
	if within == nil {
		return false
	}
	inspectOwn(within, func(node ast.Node) {
		_, isSend := node.(*ast.SendStmt)
		sends = sends || isSend && f.line(node.End()) < frame.Line
	})
	return sends
}

// HasDefault reports whether the frame's line starts a select that can't block.
func (t *Tree) HasDefault(frame summary.Frame) bool { return slices.Contains(t.cases(frame), nil) }

// cases lists the communications of the select at the frame's line, with nil for a default.
func (t *Tree) cases(frame summary.Frame) (comms []ast.Stmt) {
	f := t.source(frame)
	if body := f.scopeOf(frame).body; body != nil {
		inspectOwn(body, func(node ast.Node) {
			if choice, ok := node.(*ast.SelectStmt); ok && f.line(choice.Select) == frame.Line {
				for _, clause := range choice.Body.List {
					comms = append(comms, clause.(*ast.CommClause).Comm)
				}
			}
		})
	}
	return comms
}

// OnlyPeersWake reports whether the wait at the frame's line is known not to
// be on a timer or a context, which a trace can't tell from any other channel.
func (t *Tree) OnlyPeersWake(frame summary.Frame) bool {
	f := t.source(frame)
	body := f.scopeOf(frame).body
	if body == nil {
		return frame.Is("testing.") // it waits for the test that it started
	}
	timed := false
	// The channel may be in a variable, so a clock anywhere in the function counts.
	inspectOwn(body, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			timed = timed || slices.Contains([]string{"C", "After", "AfterFunc", "Tick"}, node.Sel.Name)
		case *ast.UnaryExpr:
			_, fromCall := node.X.(*ast.CallExpr)
			timed = timed || node.Op == token.ARROW && fromCall
		}
	})
	return !timed
}

// Mentions reports whether the frame's function uses a field, method or imported function by one of these names.
func (t *Tree) Mentions(frame summary.Frame, names ...string) (mentions bool) {
	if body := t.source(frame).scopeOf(frame).body; body != nil {
		inspectOwn(body, func(node ast.Node) {
			selector, ok := node.(*ast.SelectorExpr)
			mentions = mentions || ok && slices.Contains(names, selector.Sel.Name)
		})
	}
	return mentions
}

// WaitsUntil reports whether the length of the sleep or timer on the frame's line is worked out from the clock,
// as a rate limiter's is.
func (t *Tree) WaitsUntil(frame summary.Frame) (until bool) {
	f := t.source(frame)
	body := f.scopeOf(frame).body
	if body == nil {
		return false
	}
	fromClock := map[string]bool{"Until": true, "Since": true, "Sub": true}
	uses := func(expr ast.Expr) bool {
		for node := range ast.Preorder(expr) {
			if name, ok := node.(*ast.Ident); ok && fromClock[name.Name] {
				return true
			}
		}
		return false
	}
	inspectOwn(body, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.AssignStmt:
			if slices.ContainsFunc(node.Rhs, uses) {
				fromClock[lastName(node.Lhs[0])] = true
			}
		case *ast.CallExpr:
			waits := slices.Contains([]string{"Sleep", "After", "NewTimer"}, lastName(node.Fun))
			nearby := f.line(node.Pos()) == frame.Line || lastName(node.Fun) != "Sleep"
			until = until || waits && nearby && slices.ContainsFunc(node.Args, uses)
		}
	})
	return until
}

// inspectOwn visits the nodes under root that are not inside a closure.
func inspectOwn(root ast.Node, visit func(ast.Node)) {
	ast.Inspect(root, func(node ast.Node) bool {
		if _, closure := node.(*ast.FuncLit); closure || node == nil {
			return false
		}
		visit(node)
		return true
	})
}
