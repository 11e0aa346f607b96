// Package periodic finds in a program's source the messages that it prints by the clock, such as reports of progress.
// A faster program prints fewer of them, and is no less right for it.
package periodic

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"

	"github.com/schedscope/schedscope/internal/fix/flow"
	"github.com/schedscope/schedscope/internal/fix/printed"
)

// depth is how many calls may lie between a timer and what it prints.
const depth = 3

// schedule is a set of the occasions on which code runs.
type schedule int

const (
	byClock schedule = 1 << iota
	once
	otherwise
)

// Messages leaves out one that looks like another which is printed for each piece of work.
func Messages(p *flow.Program) (found []printed.Periodic) {
	var all []message
	for call := range flow.All[*ast.CallExpr](p) {
		if m, ok := messageOf(p, call); ok {
			m.runs = scheduleOf(p, call, depth)
			all = append(all, m)
		}
	}
	for _, m := range all {
		if m.runs&byClock == 0 || !m.recognizable {
			continue
		}
		pattern, err := regexp.Compile(m.pattern)
		if err != nil { // its text is not UTF-8
			continue
		}
		runs := m.runs
		for _, other := range all {
			if pattern.MatchString(other.sample) {
				runs |= other.runs
			}
		}
		if runs&otherwise == 0 {
			found = append(found, printed.Periodic{Pattern: pattern, KeepLast: runs&once != 0})
		}
	}
	return found
}

func scheduleOf(p *flow.Program, node ast.Node, calls int) (runs schedule) {
	for around := range p.Ancestors(node) {
		if body := timedBody(p, around); body != nil && flow.Contains(body, node) && onlyReports(p, body) {
			return byClock
		}
		if clause, ok := around.(*ast.CommClause); ok && returns(clause.Body) {
			break
		}
		if flow.LoopBody(around) != nil {
			return otherwise
		}
	}
	function := p.Function(node)
	if declared, ok := function.(*ast.FuncDecl); ok && declared.Recv == nil && declared.Name.Name == "main" {
		return once
	}
	callers, escapes := p.Callers(function)
	if escapes || len(callers) == 0 || calls == 0 {
		return otherwise
	}
	for _, call := range callers {
		runs |= scheduleOf(p, call, calls-1)
	}
	return runs
}

// timedBody returns the part of a statement that runs each time that some time has passed, or nil.
func timedBody(p *flow.Program, statement ast.Node) ast.Node {
	switch statement := statement.(type) {
	case *ast.RangeStmt:
		if isTicker(p, statement.X) {
			return statement.Body
		}
	case *ast.ForStmt:
		sleeps := flow.Has(statement.Body, func(call *ast.CallExpr) bool { return p.Callee(call) == "time.Sleep" })
		if statement.Post == nil && (sleeps || flow.Has(statement.Body, receivesTick(p))) {
			return statement
		}
	case *ast.CommClause:
		if statement.Comm != nil && (flow.Has(statement.Comm, receivesTick(p)) || waitsAgain(p, statement)) {
			return statement
		}
	case *ast.IfStmt:
		if measuresInterval(p, statement) {
			return statement.Body
		}
	}
	return nil
}

func isTicker(p *flow.Program, channel ast.Expr) bool {
	return slices.ContainsFunc(p.Origins(channel), func(origin flow.Origin) bool {
		field, ok := origin.Expr.(*ast.SelectorExpr)
		return p.Callee(origin.Expr) == "time.Tick" ||
			ok && types.TypeString(p.Info.TypeOf(field.X), nil) == "*time.Ticker"
	})
}

func receivesTick(p *flow.Program) func(*ast.UnaryExpr) bool {
	return func(e *ast.UnaryExpr) bool { return e.Op == token.ARROW && isTicker(p, e.X) }
}

// waitsAgain tells a case on time.After that sets a loop's pace from a timeout: every other case returns.
func waitsAgain(p *flow.Program, clause *ast.CommClause) bool {
	waits := flow.Has(clause.Comm, func(call *ast.CallExpr) bool { return p.Callee(call) == "time.After" })
	goesOn := func(other ast.Stmt) bool { return other != clause && !returns(other.(*ast.CommClause).Body) }
	return waits && p.Loop(clause) != nil && !slices.ContainsFunc(p.Parent(clause).(*ast.BlockStmt).List, goesOn)
}

func returns(body []ast.Stmt) bool {
	if len(body) == 0 {
		return false
	}
	_, ok := body[len(body)-1].(*ast.ReturnStmt)
	return ok
}

// measuresInterval reports whether a statement is like `if time.Since(last) > d { last = time.Now() }`.
func measuresInterval(p *flow.Program, check *ast.IfStmt) bool {
	return flow.Has(check.Cond, func(call *ast.CallExpr) bool {
		if callee := p.Callee(call); callee != "time.Since" && callee != "(time.Time).Sub" {
			return false
		}
		last := p.Object(call.Args[0])
		return last != nil && flow.Has(check.Body, func(assignment *ast.AssignStmt) bool {
			return slices.ContainsFunc(assignment.Lhs, func(target ast.Expr) bool { return p.Object(target) == last })
		})
	})
}

// observers are the calls into libraries that change nothing which a program computes.
var observers = regexp.MustCompile(`^(len|cap|min|max)$|^\(?\*?(time|math|strconv|strings|runtime)\.|^fmt\.Sprint|` +
	`Mutex\)\.R?(Lock|Unlock)$|\.(Load\w*|Len|Stats?|String|Err)$`)

// onlyReports is false for code that does work on each tick, since what that prints may be the program's result.
func onlyReports(p *flow.Program, body ast.Node) bool {
	for _, code := range append(p.Reached(body, depth), body) {
		if flow.Has(code, func(node ast.Node) bool { return works(p, node) }) {
			return false
		}
	}
	return true
}

func works(p *flow.Program, node ast.Node) bool {
	switch node := node.(type) {
	case *ast.SendStmt, *ast.GoStmt, *ast.IncDecStmt:
		return true
	case *ast.UnaryExpr:
		return node.Op == token.ARROW && types.TypeString(p.Info.TypeOf(node.X), nil) != "<-chan time.Time"
	case *ast.AssignStmt:
		return node.Tok != token.DEFINE && slices.ContainsFunc(node.Lhs, func(target ast.Expr) bool {
			return node.Tok != token.ASSIGN || !isScalar(p.Info.TypeOf(target))
		})
	case *ast.CallExpr:
		return !p.Info.Types[node.Fun].IsType() && len(p.Targets(node.Fun)) == 0 && styleOf(p, node) == notPrinted &&
			!isLogger(p.Called(node)) && !observers.MatchString(p.Callee(node))
	}
	return false
}

// isScalar is true of nil, which is the type of the blank identifier.
func isScalar(t types.Type) bool {
	if t == nil {
		return true
	}
	_, isBasic := t.Underlying().(*types.Basic)
	return isBasic || t.String() == "time.Time"
}
