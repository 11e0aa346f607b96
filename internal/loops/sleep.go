package loops

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/schedscope/schedscope/internal/loops/code"
)

// A Purpose says why a goroutine waits on the clock.
type Purpose uint8

const (
	Unknown Purpose = iota // the wait is in no loop
	Pace                   // it spaces out work that every iteration does
	Poll                   // the loop sleeps until a condition holds, or while it has nothing to do
	Retry                  // the loop sleeps because a call returned an error
)

// Sleep returns the purpose of a line that is known to wait on the clock, for any length of time.
// The line may hold a sleep, a receive, a select, a range over a ticker, or a call that does one of those.
func (f *File) Sleep(line int) Purpose {
	_, around := f.enclosing(line)
	if len(around) == 0 {
		return Unknown
	}
	w := newWalker(f.pkg, around[0], policy{sleepLine: line})
	purpose := Pace
	if len(w.loop().only(Sleeps).only(Tests|Selects).without(Fails)) > 0 && !w.onlyChecksContext() {
		purpose = Poll
	}
	for c := range around[0].Preorder((*ast.IfStmt)(nil), (*ast.ForStmt)(nil)) {
		if code.FunctionAround(c) == code.FunctionAround(around[0]) {
			purpose = max(purpose, w.guard(c))
		}
	}
	return purpose
}

// OnlySleeps reports whether the function around a line that waits on the clock does nothing else on the way.
// The purpose of the wait is then that of the function's call.
func (f *File) OnlySleeps(line int) bool {
	body, _ := f.enclosing(line)
	if body == nil {
		return false
	}
	w := newWalker(f.pkg, f.pkg.Cursor(body), policy{sleepLine: line})
	w.depth = 1
	return len(w.function().only(Sleeps)) > 0
}

// onlyChecksContext reports whether the loop tests nothing but its own cancellation.
func (w *walker) onlyChecksContext() bool {
	return !code.Has(code.Own(w.scope.Node()), func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.ForStmt:
			return node.Cond != nil && !w.aboutTimeOrCount(node.Cond) && !w.aboutContext(node.Cond) ||
				code.Has(code.Own(node), func(b *ast.BinaryExpr) bool { return b == node.Cond && b.Op == token.LAND })
		case *ast.IfStmt:
			return !w.aboutContext(node.Cond) && (node.Init == nil || !w.aboutContext(node.Init))
		case *ast.SwitchStmt:
			return true
		case *ast.CommClause:
			received := code.Received(node.Comm)
			return received != nil && !w.aboutContext(received) && !w.isTimer(received)
		}
		return false
	})
}

func (w *walker) aboutContext(node ast.Node) bool {
	return code.Has(code.Own(node), func(call *ast.CallExpr) bool {
		return w.CallTo(call, "context.Context.Err", "context.Context.Done") != nil
	})
}

// guard returns what the sleep is for if the statement at c decides, by a call's result, whether it is reached.
// This finds the polls and retries that the walk can't, because their attempt is work.
func (w *walker) guard(c inspector.Cursor) Purpose {
	if loop, ok := c.Node().(*ast.ForStmt); ok {
		if c != w.scope || loop.Cond == nil {
			return Pace
		}
		return w.purposeWhen(loop.Cond, true, loop.Body.List)
	}
	stmt := c.Node().(*ast.IfStmt)
	switch {
	case w.holdsSleep(stmt.Body):
		return w.purposeWhen(stmt.Cond, true, stmt.Body.List)
	case stmt.Else != nil && w.holdsSleep(stmt.Else):
		return w.purposeWhen(stmt.Cond, false, []ast.Stmt{stmt.Else})
	case len(stmt.Body.List) == 0:
		return Pace
	}
	last := stmt.Body.List[len(stmt.Body.List)-1]
	branch, ok := last.(*ast.BranchStmt)
	skipsSleep := ok && branch.Tok == token.CONTINUE && w.Line(stmt.End()) < w.sleepLine
	if !skipsSleep && !w.Leaves(w.Cursor(last), w.scope.Node()) {
		return Pace
	}
	var rest []ast.Stmt
	for next, ok := c.NextSibling(); ok; next, ok = next.NextSibling() {
		rest = append(rest, next.Node().(ast.Stmt))
	}
	return w.purposeWhen(stmt.Cond, false, rest)
}

func (w *walker) holdsSleep(node ast.Node) bool {
	return w.Line(node.Pos()) <= w.sleepLine && w.sleepLine <= w.Line(node.End())
}

// purposeWhen returns what the sleep is for, given that it and the statements then run only when cond has this value.
func (w *walker) purposeWhen(cond ast.Expr, value bool, then []ast.Stmt) Purpose {
	switch e := ast.Unparen(cond).(type) {
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			return w.purposeWhen(e.X, !value, then)
		}
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			return max(w.purposeWhen(e.X, value, then), w.purposeWhen(e.Y, value, then))
		}
	}
	if !w.dependsOnCall(cond) || w.aboutContext(cond) || w.aboutTimeOrCount(cond) {
		return Pace
	}
	comparison, compares := ast.Unparen(cond).(*ast.BinaryExpr)
	equal := compares && value == (comparison.Op == token.EQL)
	switch {
	case w.CallTo(cond, "errors.Is", "errors.As", "os.IsNotExist") != nil:
		if value {
			return Retry
		}
		return Pace
	case compares && w.IsError(comparison.X):
		if equal != w.IsNil(comparison.Y) {
			return Retry
		}
		return Pace
	case !compares && value:
		return Pace // the call succeeded
	}
	rest := newWalker(w.Package, w.scope, w.policy)
	if len(rest.statements(then, paths{{}}).or(rest.continues[w.scope.Node()])) > 0 {
		return Poll
	}
	return Pace
}

// dependsOnCall reports whether a condition makes a call, or reads what one in the loop returned.
func (w *walker) dependsOnCall(cond ast.Expr) bool {
	return code.Has(code.Own(cond), func(e ast.Expr) bool {
		if call, ok := e.(*ast.CallExpr); ok {
			return w.Callee(call) != "len" && !w.IsConversion(call)
		}
		_, ok := e.(*ast.Ident)
		return ok && w.examinesResult(e)
	})
}

// isSleepLine reports whether pos is on the line that the caller knows to wait on the clock.
func (w *walker) isSleepLine(pos token.Pos) bool {
	return w.sleepLine > 0 && w.Line(pos) == w.sleepLine
}

// isTimer reports whether a channel looks like a timer's or a ticker's.
func (w *walker) isTimer(channel ast.Expr) bool {
	channel = w.Value(channel)
	selector, ok := channel.(*ast.SelectorExpr)
	return ok && selector.Sel.Name == "C" || w.CallTo(channel, "time.After", "time.Tick") != nil
}

// setsDelay reports whether a variable is a number that the sleep's line reads, as the delay of a backoff is.
func (w *walker) setsDelay(v *types.Var) bool {
	return v != nil && slices.ContainsFunc(w.uses(v), func(use inspector.Cursor) bool {
		for call := range use.Enclosing((*ast.CallExpr)(nil)) {
			timer := w.CallTo(call.Node(), "time.After", "time.NewTimer") != nil
			if w.sleepLine > 0 && timer || w.isSleepLine(call.Node().Pos()) {
				return true
			}
		}
		return false
	})
}

// bookkeeping matches the calls that go with a wait and are not its loop's work: logs, timers, jitter and clean-up.
var bookkeeping = regexp.MustCompile(`^(log|slog|rand|math)\.|\.((Print|Log|Debug|Info|Warn|Error)(f|ln)?|NewTimer|Reset|Stop|Close)$`)
