package timerloop

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/schedscope/schedscope/internal/loops/code"
)

// reuseTimer replaces a `case <-time.After(d)` with one timer that is Reset just
// before the select. With the timers of Go 1.23 the two can't be told apart.
func (l loop) reuseTimer(after inspector.Cursor) []analysis.SuggestedFix {
	call := after.Node().(*ast.CallExpr)
	function, qualified := call.Fun.(*ast.SelectorExpr)
	s, inSelect := code.Around(after, (*ast.SelectStmt)(nil))
	if !qualified || !inSelect || l.Callee(call) != "time.After" || !isOnlyEffect(l.Package, s, call) {
		return nil
	}
	// A declaration can't go between a label and its loop, nor may a goto jump over it.
	first := l.at
	for is[*ast.LabeledStmt](first.Parent()) {
		first = first.Parent()
	}
	if is[*ast.LabeledStmt](s.Parent()) ||
		code.Has(ast.Preorder(code.FunctionAround(l.at).Node()), func(b *ast.BranchStmt) bool {
			return b.Tok == token.GOTO
		}) {
		return nil
	}

	name := l.freshName(after)
	limit := l.Text(call.Lparen+1, call.Rparen) // with its comments
	if limit == "" {
		return nil
	}
	initial := fmt.Sprintf("%s.Hour", function.X) // never waited for: Reset comes first
	if l.isKnownBefore(call.Args[0]) && len(l.Comments(call.Lparen, call.Rparen)) == 0 {
		initial = limit
	}
	insert := func(before inspector.Cursor, format string, args ...any) analysis.TextEdit {
		pos := l.AboveComments(before.Node())
		return analysis.TextEdit{Pos: pos, End: pos, NewText: fmt.Appendf(nil, format+"\n"+l.Indent(pos), args...)}
	}
	return []analysis.SuggestedFix{{
		Message: "Reuse one timer",
		TextEdits: []analysis.TextEdit{
			insert(first, "%s := %s.NewTimer(%s)", name, function.X, initial),
			insert(s, "%s.Reset(%s)", name, limit),
			{Pos: call.Pos(), End: call.End(), NewText: []byte(name + ".C")},
		},
	}}
}

func is[N ast.Node](c inspector.Cursor) bool {
	_, ok := c.Node().(N)
	return ok
}

// isOnlyEffect reports whether call is a case of the select, and moving it ahead
// of the other operands changes nothing.
func isOnlyEffect(pkg *code.Package, s inspector.Cursor, call *ast.CallExpr) bool {
	cases, _ := code.Clauses(s.Node().(*ast.SelectStmt))
	isCall := func(c *ast.CommClause) bool { return code.Received(c.Comm) == call }
	mayChangeOperands := code.Has(code.Own(call.Args[0]), func(e ast.Expr) bool {
		inner, ok := e.(*ast.CallExpr)
		return code.Received(e) != nil || ok && !pkg.IsConversion(inner) && !strings.HasPrefix(pkg.Callee(inner), "time.")
	})
	position := slices.IndexFunc(cases, isCall)
	return (position == 0 || position > 0 && !mayChangeOperands) &&
		!slices.ContainsFunc(cases, func(c *ast.CommClause) bool { return !isCall(c) && !pkg.InertCase(c) })
}

// isKnownBefore reports whether e is a constant that is in scope ahead of the loop.
// A variable may not be safe to read until the loop has received something.
func (l loop) isKnownBefore(e ast.Expr) bool {
	return l.TypesInfo.Types[e].Value != nil && !code.Has(code.Own(e), func(id *ast.Ident) bool {
		return code.Within(l.TypesInfo.ObjectOf(id), l.at.Node())
	})
}

// freshName returns a name that the declaration around the call does not use,
// and that the fixes of its earlier calls won't take.
func (l loop) freshName(after inspector.Cursor) string {
	decl := after
	for !is[*ast.File](decl.Parent()) {
		decl = decl.Parent()
	}
	taken, earlier := map[string]bool{}, 0
	for node := range ast.Preorder(decl.Node()) {
		if id, ok := node.(*ast.Ident); ok {
			taken[id.Name] = true
		} else if call, ok := node.(*ast.CallExpr); ok && call.Pos() < after.Node().Pos() && l.Callee(call) == "time.After" {
			earlier++
		}
	}
	for n, name := 2, "timer"; ; n, name = n+1, fmt.Sprint("timer", n) {
		if !taken[name] {
			if earlier == 0 {
				return name
			}
			earlier--
		}
	}
}
