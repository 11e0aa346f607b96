package held

import (
	"go/ast"
	"go/token"
	"regexp"
	"slices"
)

// InLoop reports whether a loop of its function leads back to the place.
func (p *Program) InLoop(at Place) bool {
	return at.Func != nil &&
		slices.ContainsFunc(at.Func.loops, func(loop ast.Stmt) bool { return p.covers(loop, at.Line) })
}

// RunsTask reports whether the line is in a loop, and calls a function that is known only at run time.
func (p *Program) RunsTask(at Place) bool {
	return p.InLoop(at) && slices.ContainsFunc(at.Func.calls, func(call *callSite) bool {
		return call.Line == at.Line && call.static == nil && !call.callback
	})
}

var setsDeadline = regexp.MustCompile(`^(With(Timeout|Deadline)(Cause)?|Set(Read|Write)?Deadline)$`)

// HasDeadline reports whether the function has set a deadline before the place.
func (p *Program) HasDeadline(at Place) bool {
	if at.Func == nil {
		return false
	}
	for node := range ast.Preorder(at.Func.body) {
		name, ok := node.(*ast.SelectorExpr)
		if ok && setsDeadline.MatchString(name.Sel.Name) && p.line(name.Pos()) < at.Line {
			return true
		}
	}
	return false
}

// betweenJobs reports whether a worker is fetching its next job, in a loop that releases the object once for each.
// Whoever queues a job takes the slot for it, so the worker has none then.
func (p *Program) betweenJobs(at Place, object *Object) bool {
	if at.Func == nil {
		return false
	}
	return slices.ContainsFunc(at.Func.loops, func(loop ast.Stmt) bool {
		if p.fetchLine(loop) != at.Line {
			return false
		}
		releases := func(op *Op) bool { return object.releasedBy(op) && p.covers(loop, op.Line) }
		return slices.ContainsFunc(at.Func.ops, releases) || slices.ContainsFunc(at.Func.calls, func(call *callSite) bool {
			// A call that fetches and releases too is told apart by its own frame.
			return p.covers(loop, call.Line) && call.Line != at.Line && p.mayRelease(call, object)
		})
	})
}

// fetchLine returns the line on which a loop gets its next item: its head, or else its first statement.
func (p *Program) fetchLine(loop ast.Stmt) int {
	if forever, ok := loop.(*ast.ForStmt); ok && forever.Cond == nil && len(forever.Body.List) > 0 {
		return p.line(forever.Body.List[0].Pos())
	}
	return p.line(loop.Pos())
}

// StartedOnDemand reports whether each go statement that starts f runs only while there is room for one more,
// as in a pool that grows up to a limit.
func (p *Program) StartedOnDemand(f *Func) bool { return p.onlyBelowLimit(f, deepestWrapper) }

func (p *Program) onlyBelowLimit(f *Func, depth int) bool {
	return depth > 0 && all(f.callers, func(call *callSite) bool {
		return p.belowLimit(call) || p.onlyBelowLimit(call.Func, depth-1)
	})
}

// belowLimit reports whether a call depends on a comparison of two quantities, or on getting a semaphore's slot.
func (p *Program) belowLimit(call *callSite) bool {
	return slices.ContainsFunc(enclosing(call.Func.body, call.node), func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.IfStmt:
			return comparesQuantities(node.Cond)
		case *ast.CommClause:
			_, sends := node.Comm.(*ast.SendStmt)
			return sends
		}
		return false
	})
}

func comparesQuantities(condition ast.Expr) bool {
	for node := range ast.Preorder(condition) {
		test, ok := node.(*ast.BinaryExpr)
		if !ok || !slices.Contains([]token.Token{token.LSS, token.LEQ, token.GTR, token.GEQ}, test.Op) {
			continue
		}
		// "timeout > 0" asks whether an option is set.
		if number, ok := test.Y.(*ast.BasicLit); !ok || number.Value != "0" {
			return true
		}
	}
	return false
}

// enclosing lists the nodes from root down to the parent of inner.
func enclosing(root, inner ast.Node) (path []ast.Node) {
	ast.PreorderStack(root, nil, func(node ast.Node, outer []ast.Node) bool {
		if node == inner {
			path = slices.Clone(outer)
		}
		return node.Pos() <= inner.Pos() && inner.End() <= node.End()
	})
	return path
}
