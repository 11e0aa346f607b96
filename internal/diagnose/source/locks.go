package source

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// lockSteps says what a call by each name does to the number of locks held.
var lockSteps = map[string]int{"lock": 1, "rlock": 1, "unlock": -1, "runlock": -1}

func lockStep(name string) int { return lockSteps[strings.ToLower(name)] }

// PastLock returns a stack that is in a call of a mutex from the frame that wanted the lock, which is past any
// Lock or Unlock method that only wraps the call. It returns any other stack whole.
func PastLock(stack summary.Stack) summary.Stack {
	call := slices.IndexFunc(stack, func(f summary.Frame) bool { return !IsPlumbing(f) })
	if call < 1 || !stack[call-1].Is(summary.LockCalls...) {
		return stack
	}
	for call < len(stack)-1 && lockStep(strings.TrimPrefix(path.Ext(stack[call].Function), ".")) != 0 {
		call++
	}
	return stack[call:]
}

// HoldsLock reports whether the frame's function has taken a lock before the frame's line, and not yet released it.
func (t *Tree) HoldsLock(frame summary.Frame) bool {
	return t.locksBefore(frame).held > 0
}

// ReleasedLock reports whether the frame's function has taken locks before the frame's line, and released them all.
func (t *Tree) ReleasedLock(frame summary.Frame) bool {
	locks := t.locksBefore(frame)
	return locks.calls > 0 && locks.held <= 0
}

// lockCount sums the calls of Lock and Unlock on the way to a line.
type lockCount struct{ held, calls int }

// locksBefore remembers its answers, since rules ask about one frame for every pair of stacks that it is in.
func (t *Tree) locksBefore(frame summary.Frame) lockCount {
	count, ok := t.locks[frame]
	if !ok {
		count = t.source(frame).countLocks(frame)
		t.locks[frame] = count
	}
	return count
}

func (f *file) countLocks(frame summary.Frame) (count lockCount) {
	body := f.scopeOf(frame).body
	if body == nil {
		return count
	}
	// Only the blocks around the line count: an Unlock in another branch is not on the way to it.
	ast.Inspect(body, func(node ast.Node) bool {
		if stmt, ok := node.(*ast.ExprStmt); ok && f.line(stmt.End()) < frame.Line {
			if call, ok := stmt.X.(*ast.CallExpr); ok && lockStep(lastName(call.Fun)) != 0 {
				count = lockCount{count.held + lockStep(lastName(call.Fun)), count.calls + 1}
			}
		}
		return node != nil && f.spans(node, frame.Line)
	})
	return count
}

// FillsOnce reports whether the frame's line is in a sync.Once written by hand: it is reached only while
// some field or variable is nil, and the function goes on to set that.
func (t *Tree) FillsOnce(frame summary.Frame) (once bool) {
	f := t.source(frame)
	body := f.scopeOf(frame).body
	if body == nil {
		return false
	}
	var unset []string
	assigned := map[string]ast.Expr{} // before the line; such a value may depend on the caller's key
	inspectOwn(body, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.IfStmt:
			condition := cmp.Or(assigned[types.ExprString(node.Cond)], node.Cond)
			if f.spans(node.Body, frame.Line) && f.line(node.Body.Pos()) < frame.Line {
				unset = append(unset, comparedToNil(condition, token.EQL, token.LAND)...)
			} else if f.line(node.End()) < frame.Line && endsInReturn(node.Body) {
				unset = append(unset, comparedToNil(condition, token.NEQ, token.LOR)...)
			}
		case *ast.AssignStmt:
			for _, target := range node.Lhs {
				name := types.ExprString(target)
				if root, _, _ := strings.Cut(name, "."); f.line(node.End()) < frame.Line {
					assigned[name] = node.Rhs[0]
				} else if assigned[root] == nil && node.Tok == token.ASSIGN && slices.Contains(unset, name) {
					once = true
				}
			}
		}
	})
	return once
}

// comparedToNil lists what a chain of comparisons tests.
// An element of a map is left out: callers who want other keys wait for nothing.
func comparedToNil(condition ast.Expr, comparison, chain token.Token) []string {
	switch test, _ := ast.Unparen(condition).(*ast.BinaryExpr); {
	case test == nil:
	case test.Op == chain:
		return append(comparedToNil(test.X, comparison, chain), comparedToNil(test.Y, comparison, chain)...)
	case test.Op == comparison && types.ExprString(test.Y) == "nil" && !strings.Contains(types.ExprString(test.X), "["):
		return []string{types.ExprString(test.X)}
	}
	return nil
}

func endsInReturn(block *ast.BlockStmt) bool {
	if len(block.List) == 0 {
		return false
	}
	_, returns := block.List[len(block.List)-1].(*ast.ReturnStmt)
	return returns
}
