package timerloop

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/schedscope/schedscope/internal/loops/code"
)

type loop struct {
	*code.Package
	at inspector.Cursor
}

// stream returns the channel for each of whose items the loop makes the timer,
// or nil, and the steps that it takes for each item.
func (l loop) stream(timer *ast.CallExpr) (ast.Expr, []ast.Node) {
	steps := everyTime(code.LoopBody(l.at.Node()).List)
	if r, ok := l.at.Node().(*ast.RangeStmt); ok && l.Element(r.X) != nil {
		if !l.isStream(r.X) || !slices.Contains(steps, ast.Node(timer)) {
			return nil, nil
		}
		return r.X, steps
	}
	for _, step := range steps {
		switch step := step.(type) {
		case *ast.AssignStmt:
			if channel := code.Received(step); channel != nil && l.isStream(channel) &&
				slices.Contains(steps, ast.Node(timer)) {
				return channel, steps
			}
		case *ast.SelectStmt:
			cases, _ := code.Clauses(step)
			for _, clause := range cases {
				channel, all := code.Received(clause.Comm), slices.Concat(steps, everyTime(clause.Body))
				if channel != nil && l.isStream(channel) && slices.Contains(all, ast.Node(timer)) && !l.ends(clause) &&
					!l.retries(steps, step, clause) {
					return channel, all
				}
			}
		}
	}
	return nil, nil
}

// everyTime returns the nodes that run whenever the statements do, early exits apart.
func everyTime(list []ast.Stmt) (nodes []ast.Node) {
	for _, stmt := range list {
		switch stmt := stmt.(type) {
		case *ast.BlockStmt:
			nodes = append(nodes, everyTime(stmt.List)...)
		case *ast.LabeledStmt:
			nodes = append(nodes, everyTime([]ast.Stmt{stmt.Stmt})...)
		case *ast.IfStmt:
			nodes = append(nodes, everyTime([]ast.Stmt{stmt.Init})...)
		case *ast.SelectStmt:
			nodes = append(nodes, stmt)
			cases, _ := code.Clauses(stmt)
			for _, clause := range cases {
				nodes = slices.AppendSeq(nodes, code.Own(code.Channel(clause)))
			}
		case *ast.AssignStmt, *ast.DeclStmt, *ast.ExprStmt, *ast.GoStmt, *ast.SendStmt:
			nodes = slices.AppendSeq(nodes, code.Own(stmt))
		}
	}
	return nodes
}

// isStream reports whether a channel carries data, and is the same on every
// iteration. One that is made in the loop carries the answer to one attempt.
func (l loop) isStream(channel ast.Expr) bool {
	if !l.carriesData(channel) {
		return false
	}
	if r, ok := l.at.Node().(*ast.RangeStmt); ok && r.X == channel {
		return true
	}
	return !code.Has(code.Own(channel), func(e ast.Expr) bool {
		if call, ok := e.(*ast.CallExpr); ok {
			return len(call.Args) > 0
		}
		v := l.Var(e)
		return v != nil && code.Within(v, l.at.Node())
	})
}

// carriesData is false for the channels of clocks, signals and outcomes, which are seldom busy.
func (l loop) carriesData(channel ast.Expr) bool {
	element := l.Element(channel)
	return element != nil &&
		!slices.Contains([]string{"struct{}", "bool", "error", "os.Signal", "time.Time"}, types.Unalias(element).String())
}

func (l loop) isClock(channel ast.Expr) bool {
	if channel == nil || l.Element(channel) == nil {
		return false
	}
	return types.Unalias(l.Element(channel)).String() == "time.Time"
}

// ends reports whether taking a case always ends the loop: then the loop waits for one answer.
func (l loop) ends(clause *ast.CommClause) bool {
	goesRound := code.Has(code.Own(clause), func(branch *ast.BranchStmt) bool {
		return !l.Leaves(l.Cursor(branch), l.at.Node())
	})
	return len(clause.Body) > 0 && !goesRound && l.isExit(clause.Body[len(clause.Body)-1])
}

// retries reports whether the loop asks before it selects, and stops at a good answer.
func (l loop) retries(steps []ast.Node, s *ast.SelectStmt, answer *ast.CommClause) bool {
	asks := slices.ContainsFunc(steps[:slices.Index(steps, ast.Node(s))], func(step ast.Node) bool {
		if call, ok := step.(*ast.CallExpr); ok {
			name := l.Callee(call)
			return !l.IsConversion(call) && !strings.HasPrefix(name, "time.") && !strings.HasPrefix(name, "sync.") &&
				types.Universe.Lookup(name) == nil
		}
		_, sends := step.(*ast.SendStmt)
		return sends
	})
	received, _ := answer.Comm.(*ast.AssignStmt)
	endsWhenClosed := received != nil && len(received.Lhs) == 2
	return asks && !endsWhenClosed &&
		code.Has(code.Own(answer), func(stmt ast.Stmt) bool { return l.Leaves(l.Cursor(stmt), l.at.Node()) })
}

func (l loop) isExit(stmt ast.Stmt) bool {
	switch stmt := stmt.(type) {
	case *ast.BlockStmt:
		return len(stmt.List) > 0 && l.isExit(stmt.List[len(stmt.List)-1])
	case *ast.IfStmt:
		return stmt.Else != nil && l.isExit(stmt.Body) && l.isExit(stmt.Else)
	}
	return l.Aborts(stmt) || l.Leaves(l.Cursor(stmt), l.at.Node())
}

// slows reports whether a step sets the loop's pace, or makes a timer's cost
// small beside its own, or is the attempt that a retry then waits for.
func (l loop) slows(step ast.Node) bool {
	if started, _ := l.Started(step); started != nil {
		return true
	}
	switch step := step.(type) {
	case *ast.CallExpr:
		name := l.Callee(step)
		return strings.EqualFold(code.LastName(name), "sleep") || name == "golang.org/x/time/rate.Limiter.Wait"
	case *ast.UnaryExpr:
		return l.isClock(code.Received(step))
	case *ast.SelectStmt: // a sleep that can be interrupted
		cases, fallback := code.Clauses(step)
		return fallback == nil &&
			slices.ContainsFunc(cases, func(c *ast.CommClause) bool { return l.isClock(code.Received(c.Comm)) }) &&
			!slices.ContainsFunc(cases, func(c *ast.CommClause) bool {
				return code.Received(c.Comm) == nil || l.carriesData(code.Channel(c))
			})
	}
	return false
}

// timesInnerLoop reports whether a loop inside this one uses the timer, which
// then serves a whole batch or job.
func (l loop) timesInnerLoop(timer inspector.Cursor) bool {
	stmt, ok := timer.Parent().Node().(*ast.AssignStmt)
	if !ok || l.Var(stmt.Lhs[0]) == nil {
		return false
	}
	return slices.ContainsFunc(l.Mentions(l.Var(stmt.Lhs[0])), func(use inspector.Cursor) bool {
		inner, ok := code.LoopAround(use)
		return ok && inner != l.at && l.at.Contains(inner)
	})
}

// stopsTimer reports whether the loop stops a timer or ticker, other than by a defer.
func (l loop) stopsTimer() bool {
	return code.Has(code.Own(l.at.Node()), func(call *ast.CallExpr) bool {
		_, deferred := l.Cursor(call).Parent().Node().(*ast.DeferStmt)
		return !deferred && l.CallTo(call, "time.Timer.Stop", "time.Ticker.Stop") != nil
	})
}
