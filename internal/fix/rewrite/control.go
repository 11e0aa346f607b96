package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"

	"github.com/schedscope/schedscope/internal/fix/flow"
)

// waysOut lists the statements in code that leave bounds other than by reaching its end.
func waysOut(p *flow.Program, code, bounds ast.Node) (ways []ast.Stmt) {
	for statement := range flow.Inside[ast.Stmt](code) {
		own := p.Function(statement) == p.Function(code)
		branch, isBranch := statement.(*ast.BranchStmt)
		if exits(p, statement) || own && is[*ast.ReturnStmt](statement) ||
			own && isBranch && !flow.Contains(bounds, branchTarget(p, branch)) {
			ways = append(ways, statement)
		}
	}
	return ways
}

// branchTarget is the statement that a break ends or a continue goes on with.
func branchTarget(p *flow.Program, branch *ast.BranchStmt) ast.Node {
	if branch.Label != nil {
		return p.Parent(p.Declaration(p.Object(branch.Label))).(*ast.LabeledStmt).Stmt
	}
	for around := range p.Ancestors(branch) {
		chooses := is[*ast.SwitchStmt](around) || is[*ast.TypeSwitchStmt](around) || is[*ast.SelectStmt](around)
		if flow.LoopBody(around) != nil || chooses && branch.Tok != token.CONTINUE {
			return around
		}
	}
	return branch
}

func continues(p *flow.Program, statement, loop ast.Stmt) bool {
	branch, ok := statement.(*ast.BranchStmt)
	return ok && branch.Tok == token.CONTINUE && branchTarget(p, branch) == loop
}

func breaks(p *flow.Program, loop ast.Stmt) bool {
	return flow.Has(
		loop,
		func(branch *ast.BranchStmt) bool { return branch.Tok == token.BREAK && branchTarget(p, branch) == loop },
	)
}

// terminates reports whether the statement after this one would be unreachable.
func terminates(p *flow.Program, statement ast.Stmt) bool {
	signature, body := flow.Parts(p.Function(statement))
	if signature.Results != nil && body.List[len(body.List)-1] == statement {
		return true
	}
	if labeled, ok := statement.(*ast.LabeledStmt); ok {
		statement = labeled.Stmt
	}
	loop, ok := statement.(*ast.ForStmt)
	return ok && loop.Cond == nil && !breaks(p, loop)
}

// exits reports whether a statement is a call that does not return.
func exits(p *flow.Program, statement ast.Stmt) bool {
	call, ok := statement.(*ast.ExprStmt)
	return ok && neverReturns.MatchString(p.Callee(call.X))
}

var neverReturns = regexp.MustCompile(`^(panic|os\.Exit|runtime\.Goexit)$|\.(Fatal|Panic)(f|ln)?$`)

// onFailure reports whether a statement is directly under `if err != nil`.
func onFailure(p *flow.Program, statement ast.Stmt) bool {
	check, ok := p.Parent(p.Parent(statement)).(*ast.IfStmt)
	return ok && p.Parent(statement) == check.Body && checkedError(p, check) != nil
}

// checkedError returns the err of `if err != nil`, or nil.
func checkedError(p *flow.Program, check *ast.IfStmt) types.Object {
	test, ok := check.Cond.(*ast.BinaryExpr)
	if !ok || test.Op != token.NEQ || !p.Info.Types[test.Y].IsNil() || !hasMethod(p.Info.TypeOf(test.X), "Error") {
		return nil
	}
	return p.Object(test.X)
}
