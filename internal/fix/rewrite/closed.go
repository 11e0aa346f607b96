package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/schedscope/schedscope/internal/fix/flow"
	"github.com/schedscope/schedscope/internal/report"
)

// closedChannelSites are the loops around a select that go on receiving from a channel after it is closed.
// Such a case is always ready, so the select never blocks. One on a nil channel is never ready.
func closedChannelSites(p *flow.Program) (sites []site) {
	for loop := range flow.All[*ast.ForStmt](p) {
		choice := onlySelect(p, loop)
		if choice == nil || !p.Editable(loop) || statementAround(p, loop) == nil || hasGoto(p, loop) {
			continue
		}
		cases := slices.DeleteFunc(operationsIn(p, choice), func(o operation) bool {
			return o.sends || o.clause(p) == nil || p.Parent(o.clause(p)) != choice.Body || !staysReady(p, loop, o)
		})
		if len(cases) == 0 {
			continue
		}
		sites = append(sites, site{[]ast.Node{loop}, func() ([]Change, error) {
			e := &editor{Program: p}
			for i, o := range cases {
				e.stopAtClose(loop, o, i)
			}
			change := newChange(p, report.BlockInsteadOfSpin, loop, "the select on a closed channel")
			change.Original, change.SavesCPU = "always ready", true
			change.Judge = "A case now runs once for its channel's close, and no longer again and again."
			change.Options = []Option{{
				Label: "set to nil", Summary: "Set a closed channel to nil, so that the select blocks", Edits: e.edits,
			}}
			return []Change{change}, nil
		}})
	}
	return sites
}

// onlySelect returns the blocking select that is all of a loop, or nil. Any other code might need the loop to turn.
func onlySelect(p *flow.Program, loop *ast.ForStmt) *ast.SelectStmt {
	if len(loop.Body.List) != 1 || loop.Post != nil || loop.Cond != nil && hasEffects(p, loop.Cond) {
		return nil
	}
	choice, ok := loop.Body.List[0].(*ast.SelectStmt)
	isDefault := func(clause ast.Stmt) bool { return clause.(*ast.CommClause).Comm == nil }
	if !ok || len(choice.Body.List) < 2 || slices.ContainsFunc(choice.Body.List, isDefault) {
		return nil
	}
	return choice
}

// staysReady reports whether a case's channel gets closed, and the loop then neither leaves nor replaces it.
func staysReady(p *flow.Program, loop *ast.ForStmt, o operation) bool {
	closes := func(call *ast.CallExpr) bool { return p.Shares(call.Args[0], o.channel) }
	if !isSteady(p, loop, o.channel) || !isDone(p, o.channel) && !slices.ContainsFunc(p.Calls("close"), closes) {
		return false
	}
	clause := o.clause(p)
	received, takesValue := clause.Comm.(*ast.AssignStmt)
	if takesValue && received.Tok != token.DEFINE {
		return false
	}
	if !takesValue && flow.Has(clause, func(node ast.Node) bool { return worksWhenReady(p, clause, node) }) {
		return false
	}
	return !slices.ContainsFunc(waysOut(p, clause, loop.Body), func(exit ast.Stmt) bool {
		if continues(p, exit, loop) {
			return false
		}
		check, isConditional := p.Parent(p.Parent(exit)).(*ast.IfStmt)
		onClose := isConditional && takesValue && len(received.Lhs) == 2 &&
			flow.Has(check.Cond, func(name *ast.Ident) bool { return p.Object(name) == p.Object(received.Lhs[1]) })
		return p.Parent(exit) == clause || onClose
	})
}

// worksWhenReady finds the work of a case whose channel is closed on purpose, to let that work go on.
func worksWhenReady(p *flow.Program, clause *ast.CommClause, node ast.Node) bool {
	if !flow.Contains(span{clause.Colon, clause.End()}, node) {
		return false
	}
	assignment, assigns := node.(*ast.AssignStmt)
	return is[*ast.CallExpr](node) || is[*ast.SendStmt](node) || is[*ast.IncDecStmt](node) || is[*ast.IfStmt](node) ||
		assigns && (assignment.Tok != token.ASSIGN || p.Info.Types[assignment.Rhs[0]].Value == nil)
}

func isDone(p *flow.Program, channel ast.Expr) bool {
	return p.Callee(channel) == "(context.Context).Done"
}

// isSteady reports whether an expression is the same channel on each pass of a loop.
func isSteady(p *flow.Program, loop ast.Stmt, e ast.Expr) bool {
	if isDone(p, e) {
		return isSteady(p, loop, p.Receiver(e.(*ast.CallExpr)))
	}
	v, ok := p.Object(e).(*types.Var)
	if !ok || declaredIn(p, loop, e) {
		return false
	}
	if field, ok := e.(*ast.SelectorExpr); ok && v.IsField() && !isSteady(p, loop, field.X) {
		return false
	}
	return !slices.ContainsFunc(p.Uses(v), func(use ast.Expr) bool {
		assignment, ok := p.Parent(use).(*ast.AssignStmt)
		comesBefore := isLocal(v) && p.Function(use) == p.Function(loop) && use.Pos() < loop.Pos()
		return ok && slices.Contains(assignment.Lhs, use) && !comesBefore
	})
}

func isLocal(v *types.Var) bool { return v.Kind() == types.LocalVar || v.Kind() == types.ParamVar }

// stopAtClose sets the channel of a loop's nth such case to nil, or a copy of it if other code has it too.
func (e *editor) stopAtClose(loop *ast.ForStmt, o operation, nth int) {
	clause, name := o.clause(e.Program), e.Text(o.channel)
	v, _ := e.Object(o.channel).(*types.Var)
	if v == nil || v.Kind() != types.ParamVar || len(e.Uses(v)) > 1 || e.Loop(loop) != nil ||
		e.Function(e.Declaration(v)) != e.Function(loop) || declaredAs(clause, name) {
		name = freshName(e.Program, loop, fmt.Sprint("untilClosed", nth+1))
		e.before(statementAround(e.Program, loop), name+" := "+e.Text(o.channel))
		e.replace(o.channel, name)
	}
	open := freshName(e.Program, loop, "open")
	switch received, ok := clause.Comm.(*ast.AssignStmt); {
	case !ok:
		e.insert(clause.Comm.Pos(), "_, "+open+" := ")
	case len(received.Lhs) == 1:
		e.insert(received.Lhs[0].End(), ", "+open)
	case types.ExprString(received.Lhs[1]) == "_":
		e.replace(received.Lhs[1], open)
	default:
		open = e.Text(received.Lhs[1])
	}
	check := fmt.Sprintf("\n\tif !%s {\n\t\t%s = nil\n\t}", open, name)
	e.insert(clause.Colon+1, e.indented(clause, check))
}

// declaredAs reports whether a case gives what it receives a certain name.
func declaredAs(clause *ast.CommClause, name string) bool {
	received, ok := clause.Comm.(*ast.AssignStmt)
	return ok && slices.ContainsFunc(received.Lhs, func(e ast.Expr) bool { return types.ExprString(e) == name })
}
