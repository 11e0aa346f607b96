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

// removeDefault is safe when an idle iteration evaluates nothing that could change:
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
	var kept []byte
	for _, comment := range pkg.Comments(fallback.Pos(), next) {
		kept = append(kept, comment.Text+"\n"+pkg.Indent(next)...)
	}
	return []analysis.SuggestedFix{{
		Message:   "Remove the default",
		TextEdits: []analysis.TextEdit{{Pos: fallback.Pos(), End: next, NewText: kept}},
	}}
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
			return v != nil && (v.Kind() == types.PackageVar ||
				slices.ContainsFunc(pkg.Mentions(v), func(c inspector.Cursor) bool {
					_, address := c.Parent().Node().(*ast.UnaryExpr)
					return c.Node().Pos() != v.Pos() && code.Changes(c) && (address || code.FunctionAround(c) != function)
				}))
		}
		return true
	})
}
