package source

import (
	"go/ast"
	"go/token"
	"maps"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// FeedsItself reports whether the call on the frame's line takes an argument that comes from its own result in the
// iteration before, as one that follows a cursor does.
func (t *Tree) FeedsItself(frame summary.Frame) bool {
	f := t.source(frame)
	loop, isFor := f.scopeOf(frame).iteration().(*ast.ForStmt)
	if !isFor {
		return false
	}
	var assignments []*ast.AssignStmt
	var arguments []ast.Expr
	results := map[string]bool{}
	inspectOwn(loop, func(node ast.Node) {
		if assign, ok := node.(*ast.AssignStmt); ok && (assign.Tok == token.ASSIGN || assign.Tok == token.DEFINE) {
			assignments = append(assignments, assign)
			if f.spans(assign, frame.Line) {
				maps.Copy(results, variablesIn(assign.Lhs))
			}
		}
		if call, ok := node.(*ast.CallExpr); ok && f.spans(call, frame.Line) {
			for _, argument := range call.Args {
				if address, ok := argument.(*ast.UnaryExpr); ok && address.Op == token.AND {
					maps.Copy(results, variablesIn([]ast.Expr{address.X}))
				} else {
					arguments = append(arguments, argument)
				}
			}
		}
	})
	usesResult := func(exprs []ast.Expr) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(variablesIn(exprs))), func(name string) bool {
			return results[name]
		})
	}
	for range assignments { // each pass follows the results one step further
		for _, assign := range assignments {
			// What is appended to a list of work can be fetched in any order.
			call, isCall := assign.Rhs[0].(*ast.CallExpr)
			if usesResult(assign.Rhs) && (!isCall || lastName(call.Fun) != "append") {
				maps.Copy(results, variablesIn(assign.Lhs))
			}
		}
	}
	return usesResult(arguments)
}

// variablesIn lists the names in some expressions, but for those of fields and methods, and for errors.
func variablesIn(exprs []ast.Expr) map[string]bool {
	names := map[string]bool{}
	for _, expr := range exprs {
		var members []*ast.Ident
		for node := range ast.Preorder(expr) {
			switch node := node.(type) {
			case *ast.SelectorExpr:
				members = append(members, node.Sel)
			case *ast.Ident:
				if !slices.Contains(members, node) && node.Name != "_" && node.Name != "err" {
					names[node.Name] = true
				}
			}
		}
	}
	return names
}
