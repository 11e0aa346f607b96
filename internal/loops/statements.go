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

// A walker follows paths through one loop, or one function that the loop calls.
// Its methods take the paths that reach a node, and return those that pass it.
type walker struct {
	*code.Package
	policy
	scope inspector.Cursor // the loop, or the function's body
	depth int              // of calls

	breaks, continues map[ast.Node]paths // by the statement that they refer to
	returns           paths
	failures          paths // the returns that may mean "not yet"
	worked            bool  // some path ended in work
}

// A policy says what a walk makes of what it can't see. The zero value takes it all for work.
type policy struct {
	trustCalls bool // a call of an unknown function may be idle
	sleepLine  int  // this line waits on the clock, whatever it calls, and no other sleep counts
}

func newWalker(pkg *code.Package, scope inspector.Cursor, policy policy) *walker {
	return &walker{Package: pkg, policy: policy, scope: scope, breaks: map[ast.Node]paths{}, continues: map[ast.Node]paths{}}
}

// loop returns the idle paths of the walker's loop.
func (w *walker) loop() paths {
	body := code.LoopBody(w.scope.Node())
	start := paths{{}}.through(w.scope.Node().Pos(), body.Lbrace).through(body.Rbrace, body.Rbrace)
	var round paths
	switch stmt := w.scope.Node().(type) {
	case *ast.ForStmt:
		round, _ = w.branch(stmt.Cond, start)
		round = w.statement(stmt.Post, w.iterate(stmt, round))
	case *ast.RangeStmt:
		if w.isSleepLine(stmt.For) && !w.holdsStatement(body) {
			round = w.iterate(stmt, start.with(Sleeps))
		} else if w.onlyCounts(stmt) {
			round = w.iterate(stmt, start.with(Bounded))
		}
	}
	return round.without(unchecked)
}

// holdsStatement reports whether a block has a statement on its opening line.
func (w *walker) holdsStatement(body *ast.BlockStmt) bool {
	return len(body.List) > 0 && w.Line(body.List[0].Pos()) == w.Line(body.Lbrace)
}

// function returns the idle paths through the walker's function.
func (w *walker) function() paths {
	body := w.scope.Node().(*ast.BlockStmt)
	start := paths{{}}.through(body.Lbrace, body.Lbrace).through(body.Rbrace, body.Rbrace)
	return w.statement(body, start).or(w.returns)
}

// work ends the paths that reach work, or something that blocks.
func (w *walker) work() paths {
	w.worked = true
	return nil
}

// iterate follows a loop's body once.
func (w *walker) iterate(loop ast.Node, in paths) paths {
	return w.statement(code.LoopBody(loop), in).or(w.continues[loop])
}

func (w *walker) statements(list []ast.Stmt, in paths) paths {
	for _, stmt := range list {
		in = w.statement(stmt, in)
	}
	return in
}

func (w *walker) statement(stmt ast.Stmt, in paths) paths {
	if len(in) == 0 {
		return nil
	}
	if stmt == nil {
		return in
	}
	in = in.through(stmt.Pos(), ownEnd(stmt))
	switch stmt := stmt.(type) {
	case *ast.EmptyStmt:
		return in
	case *ast.BlockStmt:
		return w.statements(stmt.List, in)
	case *ast.LabeledStmt:
		return w.statement(stmt.Stmt, in)
	case *ast.DeclStmt:
		return w.evaluate(stmt, in)
	case *ast.ExprStmt:
		return w.exprStmt(stmt.X, in)
	case *ast.DeferStmt:
		return w.exprStmt(stmt.Call, in)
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
			no = no.with(NoMatch)
		}
		return w.statement(stmt.Body, yes).or(w.statement(stmt.Else, no))
	case *ast.SwitchStmt:
		return w.switchStmt(stmt, w.statement(stmt.Init, in))
	case *ast.SelectStmt:
		return w.selectStmt(stmt, in)
	case *ast.ForStmt:
		return w.scan(stmt, w.statement(stmt.Init, in))
	case *ast.RangeStmt:
		return w.scan(stmt, in)
	}
	return w.work()
}

// ownEnd returns the end of the part of a statement that runs whichever branch it takes.
func ownEnd(stmt ast.Stmt) token.Pos {
	switch stmt := stmt.(type) {
	case *ast.IfStmt:
		return stmt.Body.Lbrace
	case *ast.BlockStmt, *ast.LabeledStmt, *ast.SwitchStmt, *ast.SelectStmt, *ast.ForStmt, *ast.RangeStmt:
		return stmt.Pos()
	}
	return stmt.End()
}

func (w *walker) leave(stmt *ast.ReturnStmt, in paths) {
	if w.depth == 0 {
		return
	}
	out := w.evaluate(stmt, in)
	w.returns = w.returns.or(out)
	if len(stmt.Results) == 0 || types.ExprString(stmt.Results[len(stmt.Results)-1]) != "true" {
		w.failures = w.failures.or(out)
	}
}

func (w *walker) jump(stmt *ast.BranchStmt, in paths) paths {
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

func (w *walker) switchStmt(stmt *ast.SwitchStmt, in paths) (out paths) {
	if stmt.Tag != nil {
		in, _ = w.branch(stmt.Tag, in)
	}
	var fallback []ast.Stmt
	for _, clause := range stmt.Body.List {
		clause := clause.(*ast.CaseClause)
		if clause.List == nil {
			fallback = clause.Body
		}
		var chosen paths
		for _, test := range clause.List {
			yes := in
			if stmt.Tag == nil {
				yes, in = w.branch(test, in)
			}
			chosen = chosen.or(yes)
		}
		out = out.or(w.statements(clause.Body, chosen))
	}
	if len(stmt.Body.List) > 1 &&
		!slices.ContainsFunc(stmt.Body.List, func(c ast.Stmt) bool { return c.(*ast.CaseClause).List == nil }) {
		in = in.with(NoMatch)
	}
	return out.or(w.statements(fallback, in)).or(w.breaks[stmt])
}

// selectStmt follows the paths on which no channel was ready.
func (w *walker) selectStmt(stmt *ast.SelectStmt, in paths) (out paths) {
	cases, fallback := code.Clauses(stmt)
	for _, clause := range cases {
		in = in.through(clause.Pos(), clause.Colon)
		if send, ok := clause.Comm.(*ast.SendStmt); ok {
			in = w.evaluate(send.Value, in) // a select makes the value whether it sends it or not
		}
	}
	if fallback == nil && w.isSleepLine(stmt.Select) {
		timers := slices.DeleteFunc(cases, func(c *ast.CommClause) bool { return !w.isTimer(code.Channel(c)) })
		for _, clause := range timers {
			out = out.or(w.statements(clause.Body, in.with(Sleeps)))
		}
		return out.or(w.breaks[stmt])
	}
	if fallback == nil {
		w.work()
		for _, clause := range cases {
			if sleep := w.CallTo(code.Received(clause.Comm), "time.After"); sleep != nil {
				out = out.or(w.statements(clause.Body, w.sleep(sleep, in)))
			}
		}
		return out.or(w.breaks[stmt])
	}
	w.worked = w.worked || slices.ContainsFunc(cases, func(c *ast.CommClause) bool { return !isProbe(c) })
	return w.statements(fallback.Body,
		in.through(fallback.Pos(), fallback.Colon).then(Path{Traits: Selects, Select: stmt})).or(w.breaks[stmt])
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
func (w *walker) scan(loop ast.Stmt, in paths) paths {
	switch loop := loop.(type) {
	case *ast.ForStmt:
		if loop.Post == nil || loop.Cond == nil {
			return w.work()
		}
	case *ast.RangeStmt:
		switch w.TypeOf(loop.X).(type) {
		case *types.Chan, *types.Signature:
			return w.work()
		}
		in = w.evaluate(loop.X, in)
	}
	out := w.iterate(loop, in).or(w.breaks[loop])
	return slices.DeleteFunc(out, func(path Path) bool {
		looks := slices.ContainsFunc(in, func(before Path) bool {
			added := path.Traits &^ before.Traits
			return added.Has(Selects|Polls|PollsAgain) || w.trustCalls && added.Has(Queries) && path.Has(Tests)
		})
		w.worked = w.worked || !looks
		return !looks
	})
}
