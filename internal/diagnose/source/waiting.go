package source

import (
	"go/ast"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// pollCalls are the prefixes of the standard functions that a loop calls to see whether it may go on.
var pollCalls = slices.Concat(summary.LockCalls, []string{
	"runtime.selectgo", "runtime.selectnb", "runtime.chanlen", "runtime.Gosched", "runtime.asyncPreempt",
	"sync/atomic.", "time.Now", "time.Since", "time.Until", "time.Time.", "context.",
})

// Role is the part that a stack plays in a loop that can go round without doing anything.
type Role uint8

const (
	NoLoop  Role = iota // it is in no such loop
	Polls               // it is looking whether the wait is over
	Serves              // it is on a branch that is taken when the wait is over
	Labours             // it works in a call that looked like a poll, so the loop does not only wait
)

// Waiting finds the loop that a running stack may be waiting in, and returns the stack from that loop's frame outwards.
// Syntax shows which ways round a loop change nothing; the stack shows what the calls on those ways really do.
func (t *Tree) Waiting(stack summary.Stack) (loop summary.Stack, role Role) {
	first := slices.IndexFunc(stack, func(f summary.Frame) bool { return t.Owner(f) != Standard })
	if first < 0 {
		return nil, NoLoop
	}
	polling := first == 0 || stack[first-1].Is(pollCalls...)
	for i := first; i < len(stack); i++ {
		frame := stack[i]
		f := t.source(frame)
		s := f.scopeOf(frame)
		for _, enclosing := range s.loops {
			paths := f.idlePaths(enclosing)
			if len(paths.spinning) == 0 {
				continue
			}
			head := frame
			head.Line = f.line(enclosing.Pos())
			loop = slices.Concat(summary.Stack{head}, stack[i+1:])
			switch {
			case !paths.spinning[frame.Line]:
				return loop, Serves
			case polling && (paths.deciding[frame.Line] || !stack[:first].Has(summary.LockCalls...)):
				return loop, Polls
			}
			return loop, Labours
		}
		polling = polling && s.body != nil && f.idlePaths(s.body).spinning[frame.Line]
	}
	return nil, NoLoop
}

// SleepsToPoll reports whether a stack that waits on the clock is in a loop that only checks something and sleeps again.
func (t *Tree) SleepsToPoll(stack summary.Stack) bool {
	i := slices.IndexFunc(stack, func(f summary.Frame) bool { return t.Owner(f) != Standard })
	if i < 0 {
		return false
	}
	f := t.source(stack[i])
	return slices.ContainsFunc(f.scopeOf(stack[i]).loops, func(loop ast.Stmt) bool {
		return f.idlePaths(loop).napping[stack[i].Line]
	})
}
