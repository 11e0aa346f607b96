package source

import (
	"go/ast"
	"go/token"
	"maps"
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
	s := f.scopeOf(frame)
	if s.body == nil {
		return false
	}
	var within ast.Node = s.body
	if len(s.loops) > 0 {
		within = s.loops[0]
	}
	inspectOwn(within, func(node ast.Node) {
		_, isSend := node.(*ast.SendStmt)
		sends = sends || isSend && f.line(node.End()) < frame.Line
	})
	return sends
}

// OffersToSend reports whether the frame's line starts a select that has a case to send.
func (t *Tree) OffersToSend(frame summary.Frame) bool {
	return slices.ContainsFunc(t.cases(frame), func(comm ast.Stmt) bool {
		_, sends := comm.(*ast.SendStmt)
		return sends
	})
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

// Calls finds the calls of a function or method by that name in the user's files that the recording mentions.
func (t *Tree) Calls(name string) (calls []summary.Frame) {
	for _, recorded := range slices.Sorted(maps.Keys(t.frames)) {
		at := summary.Frame{File: recorded}
		if t.Owner(at) != User || !t.Has(at) {
			continue
		}
		f := t.source(at)
		for _, decl := range f.syntax.Decls {
			if function, ok := decl.(*ast.FuncDecl); ok {
				for node := range ast.Preorder(function) {
					if call, ok := node.(*ast.CallExpr); ok && calleeName(call) == name {
						calls = append(calls, summary.Frame{Function: f.syntax.Name.Name + "." + function.Name.Name, File: recorded, Line: f.line(call.Pos())})
					}
				}
			}
		}
	}
	return calls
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

func calleeName(call *ast.CallExpr) string {
	switch callee := call.Fun.(type) {
	case *ast.Ident:
		return callee.Name
	case *ast.SelectorExpr:
		return callee.Sel.Name
	}
	return ""
}
