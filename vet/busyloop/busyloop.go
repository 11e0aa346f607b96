package busyloop

import (
	_ "embed"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/schedscope/schedscope/internal/loops"
	"github.com/schedscope/schedscope/internal/loops/code"
	"github.com/schedscope/schedscope/vet/internal/check"
)

//go:embed doc.go
var doc string

// Analyzer is the busyloop pass.
var Analyzer = check.New("busyloop", doc, find, (*ast.ForStmt)(nil))

const blockInstead = "block on a channel, a sync.Cond or a sync.Mutex until the other goroutine is done"

func find(pkg *code.Package, c inspector.Cursor) []check.Finding {
	loop := c.Node().(*ast.ForStmt)
	finding := check.Finding{At: code.Header(loop)}
	for _, path := range loops.IdlePaths(pkg, c) {
		switch {
		case path.Has(loops.Sleeps | loops.Bounded | loops.Timed | loops.Fails):
			continue
		case path.Has(loops.Counts|loops.Queries|loops.NoMatch) && !path.Has(loops.Yields):
			continue // counting may be the point, what is asked may block, and the list may be complete
		case path.Has(loops.Selects):
			if isSelfContained(pkg, loop, path.Select) {
				continue
			}
			_, fallback := code.Clauses(path.Select)
			finding.Problem = "this loop spins through the default of a select while no channel is ready"
			finding.Advice = "remove the default so that the select blocks, or wait with a time limit as chans.Receiver does"
			finding.Related = append(finding.Related,
				check.Related("the select", code.Between(path.Select.Pos(), path.Select.Body.Lbrace+1)),
				check.Related("its default", code.Between(fallback.Pos(), fallback.Colon+1)))
			finding.Fixes = removeDefault(pkg, loop, path.Select)
		case path.Has(loops.Yields):
			finding.Problem, finding.Advice = "this loop only polls and yields, which holds a core while it waits", blockInstead
		case path.Has(loops.Polls) && path.Has(loops.Tests) && !path.Has(loops.PollsAgain) && !hasOtherPaths(pkg, loop):
			finding.Problem, finding.Advice = "this loop only polls, which holds a core while it waits", blockInstead
		case isPark(pkg, c):
			finding.Problem, finding.Advice = "this empty loop holds a core for ever", "wait with select {}, "+
				"or for the goroutines with a sync.WaitGroup"
		default:
			continue
		}
		return []check.Finding{finding}
	}
	return nil
}

// hasOtherPaths recognises loops in which a bare poll need not be a wait.
// Lock-free code goes round when it has seen a stale value. And where a loop
// can block, the path that avoids it is most likely one that no run takes.
func hasOtherPaths(pkg *code.Package, loop *ast.ForStmt) bool {
	return code.Has(code.Own(loop), func(e ast.Expr) bool {
		call, ok := e.(*ast.CallExpr)
		if !ok {
			return code.Received(e) != nil
		}
		name := code.LastName(pkg.Callee(call))
		return name == "Wait" || name == "Sleep" || strings.HasPrefix(name, "CompareAndSwap")
	})
}

// isSelfContained recognises loops that don't depend on another goroutine: one
// that drains a channel, and one that drops old values to make room for a new.
func isSelfContained(pkg *code.Package, loop *ast.ForStmt, s *ast.SelectStmt) bool {
	cases, _ := code.Clauses(s)
	return slices.ContainsFunc(cases, func(clause *ast.CommClause) bool {
		isIt := func(e ast.Expr) bool {
			return e != nil && types.ExprString(e) == types.ExprString(code.Channel(clause))
		}
		measures := code.Has(code.Own(loop), func(call *ast.CallExpr) bool {
			return pkg.Callee(call) == "len" && isIt(call.Args[0])
		})
		return measures || code.Has(code.Own(loop), func(c *ast.CommClause) bool { return isIt(code.Received(c.Comm)) }) &&
			code.Has(code.Own(loop), func(c *ast.CommClause) bool {
				return code.Received(c.Comm) == nil && isIt(code.Channel(c))
			})
	})
}

// isPark reports whether c is a `for {}` that is there to let other goroutines
// run. Elsewhere it marks code that is never reached.
func isPark(pkg *code.Package, c inspector.Cursor) bool {
	loop := c.Node().(*ast.ForStmt)
	return loop.Cond == nil && loop.Post == nil && len(loop.Body.List) == 0 &&
		(pkg.InMain(c) || code.Has(code.Own(code.FunctionAround(c).Node()), code.Any[*ast.GoStmt]))
}
