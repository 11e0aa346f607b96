package lostsend

import (
	_ "embed"
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/schedscope/schedscope/internal/loops/code"
	"github.com/schedscope/schedscope/vet/internal/check"
)

//go:embed doc.go
var doc string

// Analyzer is the lostsend pass.
var Analyzer = check.New("lostsend", doc, find, (*ast.CallExpr)(nil))

func find(pkg *code.Package, c inspector.Cursor) []check.Finding {
	ch := unbufferedLocal(pkg, c)
	if ch == nil || !ch.follow(ch.variable, nil) || len(ch.receives) != 1 {
		return nil
	}
	if _, repeated := code.LoopAround(c); pkg.InMain(c) && !repeated {
		return nil // a few goroutines, once in the life of the program
	}
	for _, s := range ch.sends {
		exit := ch.exit(s)
		if exit == nil {
			continue
		}
		name := ch.variable.Name()
		finding := check.Finding{
			At: s.at.Node(),
			Problem: fmt.Sprintf("this send on %s blocks for ever if the only receiver leaves by another case of "+
				"its select", name),
			Advice: fmt.Sprintf("give %s room for every send, or let the send give up in a select of its own", name),
			Related: []analysis.RelatedInformation{
				check.Related("the unbuffered channel", c.Node()),
				check.Related("the other case", code.Between(exit.Pos(), exit.Colon+1)),
			},
			Fixes: ch.addBuffer(),
		}
		if finding.Fixes == nil {
			finding.Advice = "let the send give up in a select of its own, " +
				"since with a buffer the sender goes on before its value is received"
		}
		if !ch.function.Contains(s.at) { // other callers of that function may be in the right
			finding.At = s.start.Node()
			finding.Problem = fmt.Sprintf("this goroutine's send on %s blocks for ever if the only receiver leaves "+
				"by another case of its select", name)
			finding.Related = append(finding.Related, check.Related("the send", s.at.Node()))
		}
		return []check.Finding{finding}
	}
	return nil
}

// exit returns a case by which the receiver can abandon a send, or nil.
func (ch *channel) exit(s send) *ast.CommClause {
	receiving := ch.receives[0]
	loop, inLoop := code.LoopAround(receiving)
	comesBack := inLoop && !code.Within(ch.variable, loop.Node())
	for other := range receiving.Parent().Children() {
		clause := other.Node().(*ast.CommClause)
		if other == receiving || slices.ContainsFunc(clause.Body, ch.Aborts) || ch.follows(clause, s) {
			continue
		}
		if !comesBack || code.Has(code.Own(clause), func(stmt ast.Stmt) bool {
			return ch.Leaves(ch.Cursor(stmt), loop.Node())
		}) {
			return clause
		}
	}
	return nil
}

// follows reports whether a case may be ready only when the send is over or
// will never happen: the sender itself signals it, or one who waits for the sender.
func (ch *channel) follows(clause *ast.CommClause, s send) bool {
	other := code.Received(clause.Comm)
	if other == nil {
		return false
	}
	isOther := func(e ast.Expr) bool { return types.ExprString(e) == types.ExprString(other) }
	signals := func(node ast.Node) bool {
		return code.Has(ast.Preorder(node), func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.SendStmt:
				return isOther(n.Chan)
			case *ast.CallExpr:
				return slices.ContainsFunc(n.Args, isOther)
			}
			return false
		})
	}
	if signals(s.start.Node()) || signals(s.body) || ch.waitsForGroup(other, s) {
		return true
	}
	return code.Has(ast.Preorder(ch.function.Node()), func(literal *ast.FuncLit) bool {
		waits := func(call *ast.CallExpr) bool { return code.LastName(ch.Callee(call)) == "Wait" }
		callsIt := func(call *ast.CallExpr) bool { return ch.Value(call.Fun) == literal }
		return literal != ch.function.Node() && signals(literal) &&
			(code.Has(ast.Preorder(literal), waits) || code.Has(ast.Preorder(s.body), callsIt))
	})
}

// waitsForGroup reports whether a channel comes from, or is passed to, a call that is also given the sender's group.
// Such a call most likely closes it after Wait.
func (ch *channel) waitsForGroup(other ast.Expr, s send) bool {
	var groups []string
	for _, node := range slices.AppendSeq([]ast.Node{s.start.Node()}, ast.Preorder(s.body)) {
		if call, ok := node.(*ast.CallExpr); ok && (node == s.start.Node() || ch.Callee(call) == "sync.WaitGroup.Done") {
			if method, ok := call.Fun.(*ast.SelectorExpr); ok {
				groups = append(groups, types.ExprString(method.X))
			}
		}
	}
	return code.Has(ast.Preorder(ch.function.Node()), func(call *ast.CallExpr) bool {
		isOther := func(arg ast.Expr) bool { return types.ExprString(arg) == types.ExprString(other) }
		if ch.Value(other) != call && !slices.ContainsFunc(call.Args, isOther) {
			return false
		}
		return code.Has(ast.Preorder(call), func(e ast.Expr) bool { return slices.Contains(groups, types.ExprString(e)) })
	})
}
