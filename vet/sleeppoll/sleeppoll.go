package sleeppoll

import (
	_ "embed"
	"fmt"
	"go/ast"
	"slices"
	"time"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/schedscope/schedscope/internal/loops"
	"github.com/schedscope/schedscope/internal/loops/code"
	"github.com/schedscope/schedscope/vet/internal/check"
)

//go:embed doc.go
var doc string

// Analyzer is the sleeppoll pass.
var Analyzer = check.New("sleeppoll", doc, find, (*ast.ForStmt)(nil), (*ast.RangeStmt)(nil))

// fewTries are over too soon to cost anything.
const fewTries = 10

func find(pkg *code.Package, c inspector.Cursor) []check.Finding {
	if tries, ok := pkg.MaxIterations(c.Node()); ok && tries <= fewTries {
		return nil
	}
	for _, path := range loops.IdlePaths(pkg, c) {
		if !path.Has(loops.Sleeps) || !path.Has(loops.Tests|loops.Selects) {
			continue
		}
		length, _ := pkg.Int(path.Sleep.Args[0])
		if backsOff(pkg, c.Node(), length) || paces(pkg, c.Node(), path) {
			return nil
		}
		finding := check.Finding{
			At:      path.Sleep,
			Problem: fmt.Sprintf("this loop polls with a sleep of %v, so it keeps waking for nothing", time.Duration(length)),
			Advice:  "block on a channel or a sync.Cond that the other side signals, or let the sleep grow",
			Related: []analysis.RelatedInformation{check.Related("the loop", code.Header(c.Node()))},
		}
		if path.Has(loops.Selects) {
			finding.Advice = "let the select block, or wait with a time limit as chans.Receiver does"
		}
		if inner, _ := code.LoopAround(pkg.Cursor(path.Sleep)); inner != c { // the sleep is in a function that the loop calls
			finding.At, finding.Related[0] = code.Header(c.Node()), check.Related("the sleep", path.Sleep)
		}
		return []check.Finding{finding}
	}
	return nil
}

// backsOff reports whether the loop also has a longer or a varying sleep to move on to.
func backsOff(pkg *code.Package, loop ast.Node, sleep int64) bool {
	return code.Has(code.Own(loop), func(call *ast.CallExpr) bool {
		if pkg.Callee(call) != "time.Sleep" {
			return false
		}
		length, constant := pkg.Int(call.Args[0])
		return !constant || length != sleep
	})
}

// paces reports whether the sleep spaces out what the loop does, rather than
// waiting for something: it offers a value each time, or it makes a fixed number
// of steps and looks only at whether it has been cancelled.
func paces(pkg *code.Package, loop ast.Node, path loops.Path) bool {
	if path.Select != nil {
		cases, fallback := code.Clauses(path.Select)
		offers := func(c *ast.CommClause) bool { return code.Received(c.Comm) == nil && len(c.Body) == 0 }
		if len(fallback.Body) == 0 && slices.ContainsFunc(cases, offers) {
			return true
		}
	}
	aboutContext := func(node ast.Node) bool {
		return code.Has(code.Own(node), func(call *ast.CallExpr) bool {
			return pkg.CallTo(call, "context.Context.Err", "context.Context.Done") != nil
		})
	}
	return path.Has(loops.Bounded) && aboutContext(loop) && !code.Has(code.Own(loop), func(stmt ast.Stmt) bool {
		switch stmt := stmt.(type) {
		case *ast.IfStmt:
			return !aboutContext(stmt.Cond) && (stmt.Init == nil || !aboutContext(stmt.Init))
		case *ast.CommClause:
			return stmt.Comm != nil && !aboutContext(stmt.Comm)
		}
		return false
	})
}
