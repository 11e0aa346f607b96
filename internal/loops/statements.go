package loops

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/schedscope/schedscope/internal/loops/code"
)

// A walker follows ways through one loop, or one function that the loop calls.
// Its methods take the ways that reach a node, and return those that pass it.
type walker struct {
	*code.Package
	scope inspector.Cursor // the loop, or the function's body
	depth int              // of calls

	breaks, continues map[ast.Node]ways // by the statement that they refer to
	returns           ways
	refusals          ways // the returns that may mean "not yet"
	worked            bool // some way ended in work
}

func newWalker(pkg *code.Package, scope inspector.Cursor, depth int) *walker {
	return &walker{Package: pkg, scope: scope, depth: depth, breaks: map[ast.Node]ways{}, continues: map[ast.Node]ways{}}
}

// work ends the ways that reach work, or something that blocks.
func (w *walker) work() ways {
	w.worked = true
	return nil
}

// pass follows a loop's body once.
func (w *walker) pass(loop ast.Node, in ways) ways {
	return w.statement(code.LoopBody(loop), in).or(w.continues[loop])
}

func (w *walker) statements(list []ast.Stmt, in ways) ways {
	for _, stmt := range list {
		in = w.statement(stmt, in)
	}
	return in
}

func (w *walker) statement(stmt ast.Stmt, in ways) ways {
	if len(in) == 0 {
		return nil
	}
	switch stmt := stmt.(type) {
	case nil, *ast.EmptyStmt:
		return in
	case *ast.BlockStmt:
		return w.statements(stmt.List, in)
	case *ast.LabeledStmt:
		return w.statement(stmt.Stmt, in)
	case *ast.DeclStmt:
		return w.evaluate(stmt, in)
	case *ast.ExprStmt:
		return w.perform(stmt.X, in)
	case *ast.DeferStmt:
		return w.perform(stmt.Call, in)
	case *ast.IncDecStmt:
		return w.count(stmt.X, in)
	case *ast.AssignStmt:
		return w.assign(stmt, in)
	case *ast.ReturnStmt:
		w.leave(stmt, in)
		return nil
	case *ast.BranchStmt:
		return w.jump(stmt, in)
	case *ast.IfStmt:
		yes, no := w.branch(stmt.Cond, w.statement(stmt.Init, in))
		if kind, _ := w.Cursor(stmt).ParentEdge(); kind == edge.IfStmt_Else && stmt.Else == nil {
			no = no.with(Unlisted)
		}
		return w.statement(stmt.Body, yes).or(w.statement(stmt.Else, no))
	case *ast.SwitchStmt:
		return w.choose(stmt, w.statement(stmt.Init, in))
	case *ast.SelectStmt:
		return w.communicate(stmt, in)
	case *ast.ForStmt:
		return w.scan(stmt, w.statement(stmt.Init, in))
	case *ast.RangeStmt:
		return w.scan(stmt, in)
	}
	return w.work()
}

func (w *walker) leave(stmt *ast.ReturnStmt, in ways) {
	if w.depth == 0 {
		return
	}
	out := w.evaluate(stmt, in)
	w.returns = w.returns.or(out)
	if len(stmt.Results) == 0 || types.ExprString(stmt.Results[len(stmt.Results)-1]) != "true" {
		w.refusals = w.refusals.or(out)
	}
}

func (w *walker) jump(stmt *ast.BranchStmt, in ways) ways {
	at, _ := w.scope.FindNode(stmt)
	switch target := w.Target(at); {
	case target == nil:
		return w.work()
	case stmt.Tok == token.BREAK:
		w.breaks[target] = w.breaks[target].or(in)
	default:
		w.continues[target] = w.continues[target].or(in)
	}
	return nil
}

func (w *walker) choose(stmt *ast.SwitchStmt, in ways) (out ways) {
	if stmt.Tag != nil {
		in, _ = w.branch(stmt.Tag, in)
	}
	var fallback []ast.Stmt
	for _, clause := range stmt.Body.List {
		clause := clause.(*ast.CaseClause)
		if clause.List == nil {
			fallback = clause.Body
		}
		var chosen ways
		for _, test := range clause.List {
			yes := in
			if stmt.Tag == nil {
				yes, in = w.branch(test, in)
			}
			chosen = chosen.or(yes)
		}
		out = out.or(w.statements(clause.Body, chosen))
	}
	if len(stmt.Body.List) > 1 && !slices.ContainsFunc(stmt.Body.List, func(c ast.Stmt) bool { return c.(*ast.CaseClause).List == nil }) {
		in = in.with(Unlisted)
	}
	return out.or(w.statements(fallback, in)).or(w.breaks[stmt])
}

// communicate follows the ways on which no other goroutine had anything to say.
func (w *walker) communicate(stmt *ast.SelectStmt, in ways) (out ways) {
	cases, fallback := code.Clauses(stmt)
	for _, clause := range cases {
		if send, ok := clause.Comm.(*ast.SendStmt); ok {
			in = w.evaluate(send.Value, in) // a select makes the value whether it sends it or not
		}
	}
	if fallback == nil {
		w.work()
		for _, clause := range cases {
			if nap := w.CallTo(code.Received(clause.Comm), "time.After"); nap != nil {
				out = out.or(w.statements(clause.Body, w.sleep(nap, in)))
			}
		}
		return out.or(w.breaks[stmt])
	}
	w.worked = w.worked || slices.ContainsFunc(cases, func(c *ast.CommClause) bool { return !isProbe(c) })
	return w.statements(fallback.Body, in.then(Way{Traits: Selects, Select: stmt})).or(w.breaks[stmt])
}

// isProbe reports whether a case is the `case <-done: return true` of a function that only looks.
func isProbe(clause *ast.CommClause) bool {
	if _, discards := clause.Comm.(*ast.ExprStmt); !discards || len(clause.Body) != 1 {
		return false
	}
	_, returns := clause.Body[0].(*ast.ReturnStmt)
	return returns
}

// scan follows an inner loop that looks at each of several things, such as a
// list of channels. Any other inner loop is work, or is judged by itself.
func (w *walker) scan(loop ast.Stmt, in ways) ways {
	switch loop := loop.(type) {
	case *ast.ForStmt:
		if loop.Post == nil || loop.Cond == nil {
			return w.work()
		}
	case *ast.RangeStmt:
		switch w.TypesInfo.TypeOf(loop.X).Underlying().(type) {
		case *types.Chan, *types.Signature:
			return w.work()
		}
		in = w.evaluate(loop.X, in)
	}
	out := w.pass(loop, in).or(w.breaks[loop])
	return slices.DeleteFunc(out, func(way Way) bool {
		looks := slices.ContainsFunc(in, func(before Way) bool { return (way.Traits &^ before.Traits).Has(Selects | Polls | PollsAgain) })
		w.worked = w.worked || !looks
		return !looks
	})
}
