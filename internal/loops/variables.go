package loops

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/schedscope/schedscope/internal/loops/code"
)

// temporary reports whether a variable starts afresh on each iteration or call.
func (w *walker) temporary(v *types.Var) bool {
	if w.depth > 0 {
		return v.Kind() != types.PackageVar && code.Within(v, w.scope.Parent().Node())
	}
	return code.Within(v, code.LoopBody(w.scope.Node()))
}

// uses returns the mentions of v that the walk can reach.
func (w *walker) uses(v *types.Var) []inspector.Cursor {
	return slices.DeleteFunc(slices.Clone(w.Mentions(v)), func(c inspector.Cursor) bool { return !w.scope.Contains(c) })
}

// assign lets a path go on unless it carries something new to the next iteration.
func (w *walker) assign(stmt *ast.AssignStmt, in paths) paths {
	for _, value := range stmt.Rhs {
		if w.computesRate(value) {
			return w.work()
		}
		in = w.evaluate(value, in)
	}
	for _, target := range stmt.Lhs {
		v := w.Var(target)
		switch {
		case types.ExprString(target) == "_", v != nil && w.temporary(v), w.setsDelay(v):
		case (stmt.Tok == token.ADD_ASSIGN || stmt.Tok == token.SUB_ASSIGN) && w.TypesInfo.Types[stmt.Rhs[0]].Value != nil:
			in = w.count(target, in)
		case v == nil || w.depth > 0 || stmt.Tok != token.ASSIGN || !w.refreshes(stmt):
			return w.work()
		}
	}
	return in
}

// computesRate reports whether e turns the time that has passed into an amount, as a rate limiter does.
func (w *walker) computesRate(e ast.Expr) bool {
	return code.Has(code.Own(e), func(b *ast.BinaryExpr) bool {
		return (b.Op == token.MUL || b.Op == token.QUO) && code.Has(code.Own(b), func(call *ast.CallExpr) bool {
			return w.CallTo(call, "time.Since", "time.Time.Sub") != nil
		})
	})
}

// refreshes reports whether an assignment takes a new look at the same thing,
// as `state = s.Load()` does and `node = node.next.Load()` does not.
func (w *walker) refreshes(stmt *ast.AssignStmt) bool {
	return !slices.ContainsFunc(stmt.Rhs, func(value ast.Expr) bool {
		// A constant is a flag that ends the loop or changes its course, unless it restarts a count.
		if w.TypesInfo.Types[value].Value != nil {
			return !w.isCounter(stmt.Lhs[0])
		}
		return code.Has(code.Own(value), func(id *ast.Ident) bool {
			v := w.Var(id)
			return v != nil && slices.ContainsFunc(w.uses(v), func(c inspector.Cursor) bool {
				return code.Changes(c) && !isAddress(c)
			})
		})
	})
}

func isAddress(c inspector.Cursor) bool {
	_, ok := c.Parent().Node().(*ast.UnaryExpr)
	return ok
}

func (w *walker) isCounter(e ast.Expr) bool {
	v := w.Var(e)
	return v != nil && !w.temporary(v) && slices.ContainsFunc(w.uses(v), func(c inspector.Cursor) bool {
		_, stepped := c.Parent().Node().(*ast.IncDecStmt)
		return stepped
	})
}

// count follows a step of a counter. What that means depends on who reads it.
func (w *walker) count(counter ast.Expr, in paths) paths {
	v := w.Var(counter)
	if v != nil && w.temporary(v) {
		return in
	}
	if v == nil || w.depth > 0 {
		return w.work()
	}
	if w.setsDelay(v) {
		return in.with(Counts)
	}
	traits := Counts
	for _, use := range w.uses(v) {
		switch test := condition(use); {
		case code.Changes(use) && !isAddress(use), w.onlyYields(test):
		case test != nil:
			traits = Bounded
		default:
			return w.work()
		}
	}
	return in.with(traits)
}

// condition returns the statement whose condition compares the variable at c, or nil.
func condition(c inspector.Cursor) ast.Node {
	for around := range c.Parent().Enclosing() {
		switch node := around.Node().(type) {
		case *ast.BinaryExpr, *ast.ParenExpr:
		case *ast.IfStmt, *ast.ForStmt, *ast.CaseClause:
			return node
		default:
			return nil
		}
	}
	return nil
}

// onlyYields recognises the `if spins > 100 { runtime.Gosched() }` that bounds nothing.
func (w *walker) onlyYields(test ast.Node) bool {
	stmt, ok := test.(*ast.IfStmt)
	return ok && stmt.Else == nil && !slices.ContainsFunc(stmt.Body.List, func(s ast.Stmt) bool {
		reset, ok := s.(*ast.AssignStmt)
		return w.CallTo(s, "runtime.Gosched") == nil && (!ok || !w.isCounter(reset.Lhs[0]))
	})
}

// onlyCounts reports whether a range statement is just a number of tries.
func (w *walker) onlyCounts(loop *ast.RangeStmt) bool {
	basic, ok := w.TypeOf(loop.X).(*types.Basic)
	return ok && basic.Info()&types.IsInteger != 0 && (loop.Key == nil || len(w.count(loop.Key, paths{{}})) > 0)
}
