package busyloop

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/schedscope/schedscope/internal/loops/code"
)

// removeDefault is safe when an idle pass evaluates nothing that could change:
// then waiting in the select is the same as coming back to it.
func removeDefault(pkg *code.Package, loop *ast.ForStmt, s *ast.SelectStmt) []analysis.SuggestedFix {
	cases, fallback := code.Clauses(s)
	if len(loop.Body.List) != 1 || loop.Body.List[0] != s || loop.Post != nil || len(cases) == 0 ||
		loop.Cond != nil && !isPrivate(pkg, loop) ||
		slices.ContainsFunc(cases, func(c *ast.CommClause) bool { return !pkg.InertCase(c) }) {
		return nil
	}
	for _, stmt := range fallback.Body {
		branch, ok := stmt.(*ast.BranchStmt)
		if (!ok || branch.Label != nil) && pkg.CallTo(stmt, "runtime.Gosched") == nil {
			return nil
		}
	}
	next := s.Body.Rbrace
	if i := slices.Index(s.Body.List, ast.Stmt(fallback)); i+1 < len(s.Body.List) {
		next = s.Body.List[i+1].Pos()
	}
	return []analysis.SuggestedFix{{
		Message:   "Remove the default",
		TextEdits: []analysis.TextEdit{{Pos: fallback.Pos(), End: keepComments(pkg, fallback, next)}},
	}}
}

// keepComments returns where the deletion of a clause ends: at next, or at a
// comment that stands above next and so belongs to it.
func keepComments(pkg *code.Package, clause *ast.CommClause, next token.Pos) token.Pos {
	for file := range pkg.Cursor(clause).Enclosing((*ast.File)(nil)) {
		for _, group := range file.Node().(*ast.File).Comments {
			for _, comment := range group.List {
				if clause.End() < comment.Pos() && comment.Pos() < next &&
					pkg.Fset.Position(comment.Pos()).Column == pkg.Fset.Position(clause.Pos()).Column {
					return comment.Pos()
				}
			}
		}
	}
	return next
}

// isPrivate reports whether only the loop's own goroutine can change its condition.
func isPrivate(pkg *code.Package, loop *ast.ForStmt) bool {
	function := code.FunctionAround(pkg.Cursor(loop))
	return !code.Has(code.Own(loop.Cond), func(e ast.Expr) bool {
		switch e := e.(type) {
		case *ast.BinaryExpr, *ast.ParenExpr, *ast.BasicLit:
			return false
		case *ast.UnaryExpr:
			return e.Op == token.ARROW
		case *ast.CallExpr:
			return pkg.Callee(e) != "len" || pkg.Element(e.Args[0]) != nil
		case *ast.Ident:
			v := pkg.Var(e)
			return v != nil && (v.Kind() == types.PackageVar || slices.ContainsFunc(pkg.Mentions(v), func(c inspector.Cursor) bool {
				_, address := c.Parent().Node().(*ast.UnaryExpr)
				return c.Node().Pos() != v.Pos() && code.Changes(c) && (address || code.FunctionAround(c) != function)
			}))
		}
		return true
	})
}
