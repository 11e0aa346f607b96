package loops

import (
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/schedscope/schedscope/internal/loops/code"
)

// evaluate follows the calls and receives in a node whose value is used.
func (w *walker) evaluate(node ast.Node, in paths) paths {
	for n := range code.Own(node) {
		if call, ok := n.(*ast.CallExpr); ok && len(in) > 0 {
			in = w.call(call, in, true)
		} else if receive, ok := n.(*ast.UnaryExpr); ok && receive.Op == token.ARROW {
			if w.isSleepLine(receive.OpPos) {
				return in.with(Sleeps)
			}
			return w.work()
		}
	}
	return in
}

// exprStmt follows an expression that stands as a statement.
func (w *walker) exprStmt(e ast.Expr, in paths) paths {
	if w.isSleepLine(e.Pos()) {
		return in.with(Sleeps)
	}
	if sleep := w.CallTo(code.Received(e), "time.After"); sleep != nil {
		return w.sleep(sleep, in)
	}
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	if !ok {
		return w.work()
	}
	in = w.evaluate(call.Fun, in)
	for _, arg := range call.Args {
		in = w.evaluate(arg, in)
	}
	return w.call(call, in, false)
}

// branch returns the paths on which a condition holds, and those on which it doesn't.
func (w *walker) branch(cond ast.Expr, in paths) (yes, no paths) {
	if cond == nil {
		return in, nil
	}
	if value := w.TypesInfo.Types[cond].Value; value != nil {
		if value.String() == "false" {
			return nil, in
		}
		return in, nil
	}
	switch e := ast.Unparen(cond).(type) {
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			no, yes = w.branch(e.X, in)
			return yes, no
		}
	case *ast.BinaryExpr:
		switch e.Op {
		case token.LAND:
			first, neither := w.branch(e.X, in)
			yes, no = w.branch(e.Y, first)
			return yes, no.or(neither)
		case token.LOR:
			first, rest := w.branch(e.X, in)
			yes, no = w.branch(e.Y, rest)
			return yes.or(first), no
		}
	}
	return w.test(ast.Unparen(cond), in)
}

// test follows a simple condition. False, nil and an error all say that the
// call before it came to nothing, and true that it did not.
func (w *walker) test(cond ast.Expr, in paths) (yes, no paths) {
	if !w.examinesResult(cond) {
		in = in.without(unchecked)
	}
	in = w.evaluate(cond, in)
	if !w.aboutTimeOrCount(cond) {
		in = in.with(Tests)
	}
	comparison, ok := cond.(*ast.BinaryExpr)
	if !ok {
		if w.CallTo(cond, "errors.Is", "os.IsNotExist") != nil {
			return in.settled(unchecked, Fails), in
		}
		return in.without(unchecked), in.settled(unchecked, 0)
	}
	equal, unequal := in, in
	switch isNil := w.IsNil(comparison.Y); {
	case isNil && w.IsError(comparison.X):
		unequal = in.settled(unchecked, Fails)
	case isNil:
		equal = in.settled(unchecked, 0)
	case w.IsError(comparison.X):
		equal = in.settled(unchecked, Fails)
	}
	if comparison.Op == token.NEQ {
		return unequal, equal
	}
	return equal, unequal
}

// examinesResult reports whether a condition may be about what an earlier call returned.
func (w *walker) examinesResult(cond ast.Expr) bool {
	if comparison, ok := cond.(*ast.BinaryExpr); ok {
		cond = comparison.X
	}
	if call := w.CallTo(cond, "errors.Is", "os.IsNotExist"); call != nil && len(call.Args) > 0 {
		cond = call.Args[0]
	}
	v := w.Var(cond)
	return v != nil && slices.ContainsFunc(w.uses(v), func(use inspector.Cursor) bool {
		stmt, assigned := use.Parent().Node().(*ast.AssignStmt)
		return assigned && code.Changes(use) && code.Has(code.Own(stmt), code.Any[*ast.CallExpr])
	})
}

func (w *walker) aboutTimeOrCount(cond ast.Expr) bool {
	return code.Has(code.Own(cond), func(e ast.Expr) bool {
		if _, ok := e.(*ast.Ident); ok && w.isCounter(e) {
			return true
		}
		return w.CallTo(e, "time.Now", "time.Since", "time.Until", "time.Time.Before", "time.Time.After") != nil
	})
}
