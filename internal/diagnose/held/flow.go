package held

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
)

// flow is what a function holds at each line, and what it leaves to its caller.
type flow struct {
	atLine map[int]*state
	exits  []exit
	// takes is held on return, on purpose, as by a wrapper of Lock. gives is released without having been taken.
	takes []Hold
	gives []*Op
}

// exit is a return, the function's end, or a continue.
type exit struct {
	line  int
	state *state
	// fails is set if it returns an error or false.
	fails bool
	// loop is the one that a continue goes on with.
	loop ast.Stmt
}

// walker follows the paths of one function.
type walker struct {
	*Program
	*flow
	f       *Func
	ops     map[ast.Node][]*Op
	calls   map[ast.Node][]*callSite
	targets []*target
	label   string
}

// target collects the states that break out of a statement, or continue it.
type target struct {
	label             string
	loop              ast.Stmt
	breaks, continues *state
}

// flowOf sees an empty flow for a call that recurs.
func (p *Program) flowOf(f *Func) *flow {
	if f.flow != nil {
		return f.flow
	}
	f.flow = &flow{atLine: map[int]*state{}}
	w := &walker{Program: p, flow: f.flow, f: f, ops: map[ast.Node][]*Op{}, calls: map[ast.Node][]*callSite{}}
	for _, op := range f.ops {
		w.ops[op.node] = append(w.ops[op.node], op)
	}
	for _, call := range f.calls {
		w.calls[call.node] = append(w.calls[call.node], call)
	}
	start := w.holdParameters(&state{})
	for _, done := range w.ops[f.node] {
		start = start.give(done, f.body.Pos())
	}
	w.atLine[f.from] = start
	if end := w.block(f.body.List, start); end != nil {
		w.atLine[f.to] = end
		w.exits = append(w.exits, exit{line: f.to, state: end})
	}
	w.summarize()
	return f.flow
}

func (w *walker) block(list []ast.Stmt, s *state) *state {
	var last *state
	for _, statement := range list {
		if _, labelled := statement.(*ast.LabeledStmt); labelled && s == nil {
			s = last // only a goto comes here
		}
		if s != nil {
			last, s = s, w.statement(statement, s)
		}
	}
	return s
}

var endsProgram = regexp.MustCompile(`^(panic|os\.Exit|runtime\.Goexit|.*\.(Fatal|Panic)(f|ln|w)?)$`)

func (w *walker) statement(statement ast.Stmt, s *state) *state {
	if statement == nil || s == nil {
		return s
	}
	w.atLine[w.line(statement.Pos())] = s
	switch statement := statement.(type) {
	case *ast.BlockStmt:
		return w.block(statement.List, s)
	case *ast.LabeledStmt:
		w.label = statement.Label.Name
		return w.statement(statement.Stmt, s)
	case *ast.IfStmt:
		if s = w.statement(statement.Init, s); s == nil {
			return nil
		}
		s = w.effects(statement.Cond, s)
		return join(
			w.block(statement.Body.List, s.assuming(statement.Cond, true)),
			w.statement(statement.Else, s.assuming(statement.Cond, false)),
		)
	case *ast.ForStmt:
		return w.loop(statement, statement.Body, statement.Cond, w.statement(statement.Init, s))
	case *ast.RangeStmt:
		return w.loop(statement, statement.Body, statement.X, s)
	case *ast.SwitchStmt:
		return w.clauses(statement.Body, w.effects(statement.Tag, w.statement(statement.Init, s)), false)
	case *ast.TypeSwitchStmt:
		return w.clauses(statement.Body, w.statement(statement.Assign, w.statement(statement.Init, s)), false)
	case *ast.SelectStmt:
		return w.clauses(statement.Body, s, true)
	case *ast.BranchStmt:
		return w.branch(statement, s)
	case *ast.ReturnStmt:
		w.exits = append(w.exits,
			exit{line: w.line(statement.Pos()), state: w.effects(statement, s), fails: w.fails(statement)})
		return nil
	case *ast.AssignStmt:
		return nameResults(statement, w.effects(statement, s))
	case *ast.ExprStmt:
		if call, ok := statement.X.(*ast.CallExpr); ok && endsProgram.MatchString(types.ExprString(call.Fun)) {
			w.effects(statement, s)
			return nil
		}
	}
	return w.effects(statement, s)
}

func (w *walker) push(loop ast.Stmt) *target {
	t := &target{label: w.label, loop: loop}
	w.label, w.targets = "", append(w.targets, t)
	return t
}

func (w *walker) pop() { w.targets = w.targets[:len(w.targets)-1] }

// loop walks the body again if one pass leaves more held than it found.
func (w *walker) loop(loop ast.Stmt, body *ast.BlockStmt, condition ast.Expr, s *state) *state {
	if s == nil {
		return nil
	}
	t := w.push(loop)
	defer w.pop()
	var tested *state
	for range 2 {
		w.atLine[w.line(loop.Pos())] = s
		tested = w.effects(condition, s)
		again := join(s, join(w.block(body.List, tested.assuming(condition, true)), t.continues))
		grew := len(again.holds) > len(s.holds)
		if s = again; !grew {
			break
		}
	}
	if condition == nil {
		return t.breaks
	}
	return join(t.breaks, w.closeRows(condition, join(s, tested).assuming(condition, false)))
}

// closeRows knows that rows close themselves when Next has come to their end.
func (w *walker) closeRows(condition ast.Expr, s *state) *state {
	for _, hold := range s.holds {
		if hold.Op.Kind == TakeConn && types.ExprString(condition) == hold.value+".Next()" {
			return s.give(hold.Op, token.NoPos)
		}
	}
	return s
}

func (w *walker) clauses(body *ast.BlockStmt, s *state, exhaustive bool) (after *state) {
	t := w.push(nil)
	defer w.pop()
	for _, clause := range body.List {
		switch clause := clause.(type) {
		case *ast.CommClause:
			after = join(after, w.block(clause.Body, w.statement(clause.Comm, s)))
		case *ast.CaseClause:
			entered := s
			if len(clause.List) == 1 && s != nil {
				s = w.effects(clause.List[0], s)
				entered, s = s.assuming(clause.List[0], true), s.assuming(clause.List[0], false)
			}
			after, exhaustive = join(after, w.block(clause.Body, entered)), exhaustive || clause.List == nil
		}
	}
	if !exhaustive {
		after = join(after, s)
	}
	return join(after, t.breaks)
}

func (w *walker) branch(jump *ast.BranchStmt, s *state) *state {
	if jump.Tok == token.FALLTHROUGH {
		return s
	}
	for _, t := range slices.Backward(w.targets) {
		switch {
		case jump.Label != nil && jump.Label.Name != t.label:
		case jump.Tok == token.BREAK:
			t.breaks = join(t.breaks, s)
			return nil
		case jump.Tok == token.CONTINUE && t.loop != nil:
			t.continues = join(t.continues, s)
			w.exits = append(w.exits, exit{line: w.line(jump.Pos()), state: s, loop: t.loop})
			return nil
		}
	}
	return nil
}

func (w *walker) fails(statement *ast.ReturnStmt) bool {
	results := w.f.signature.Results
	if len(statement.Results) == 0 || results.NumFields() == 0 {
		return false
	}
	kind := types.ExprString(results.List[len(results.List)-1].Type)
	last := types.ExprString(statement.Results[len(statement.Results)-1])
	return kind == "error" && last != "nil" || kind == "bool" && last == "false"
}

// effects applies the operations and calls of a simple statement or an expression, in the order in which they run.
func (w *walker) effects(root ast.Node, s *state) *state {
	if root == nil || s == nil {
		return s
	}
	var path []ast.Node
	ast.Inspect(root, func(node ast.Node) bool {
		if node == nil {
			node, path = path[len(path)-1], path[:len(path)-1]
			s = w.apply(node, s)
			return true
		}
		if _, closure := node.(*ast.FuncLit); closure {
			return false
		}
		if call, ok := node.(*ast.CallExpr); ok {
			w.atLine[w.line(call.Lparen)] = s
		}
		path = append(path, node)
		return true
	})
	return s
}

func (w *walker) apply(node ast.Node, s *state) *state {
	deferredAt := func(deferred bool) token.Pos {
		if deferred {
			return node.Pos()
		}
		return token.NoPos
	}
	attempt := func(mayFail bool) ast.Node {
		if mayFail {
			return node
		}
		return nil
	}
	for _, op := range w.ops[node] {
		switch {
		case op.Kind.takes() && !op.deferred:
			s = s.take(Hold{Op: op, Since: op.Place, Sure: true, attempt: attempt(op.mayFail)})
		case op.Kind.gives():
			s = s.give(op, deferredAt(op.deferred))
		}
	}
	for _, call := range w.calls[node] {
		callees := call.callees()
		if len(callees) > maxCallees {
			continue
		}
		for _, callee := range callees {
			summary := w.flowOf(callee)
			for _, op := range summary.gives {
				// A new goroutine takes over the slot that it will release.
				if !call.spawns || s.has(op.Object()) {
					s = s.give(op, deferredAt(call.defers))
				}
			}
			for _, hold := range summary.takes {
				// The call of a function that returns a connection is an operation of its own.
				if handed, _ := callee.hands(); !call.spawns && !call.defers && handed != hold.Op.Kind {
					s = s.take(Hold{
						Op: hold.Op, Since: call.Place, Sure: len(callees) == 1, attempt: attempt(hold.attempt != nil),
					})
				}
			}
		}
	}
	return s
}

// maxCallees bounds the functions of an indirect call whose effects all count. With more, too few of them are the right one.
const maxCallees = 4

// nameResults remembers the variables that tell whether an attempt took anything.
func nameResults(assign *ast.AssignStmt, s *state) *state {
	next := &state{holds: slices.Clone(s.holds), given: s.given}
	outcome := types.ExprString(assign.Lhs[len(assign.Lhs)-1])
	for i := range next.holds {
		switch hold := &next.holds[i]; {
		case hold.attempt == assign.Rhs[0]:
			if hold.outcome = outcome; len(assign.Lhs) > 1 {
				hold.value = types.ExprString(assign.Lhs[0])
			}
		case hold.outcome == outcome:
			hold.outcome = ""
		}
	}
	return next
}
