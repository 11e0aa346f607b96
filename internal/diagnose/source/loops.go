package source

import (
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/loops"
)

// pollCalls are the prefixes of the standard functions that a loop calls to see whether it may go on.
var pollCalls = slices.Concat(summary.LockCalls, []string{
	"runtime.selectgo", "runtime.selectnb", "runtime.chanlen", "runtime.Gosched", "runtime.asyncPreempt",
	"sync/atomic.", "time.Now", "time.Since", "time.Until", "time.Time.", "context.",
})

// Role is the part that a running stack plays in a loop that may spin.
type Role uint8

const (
	NoLoop  Role = iota // it is in no such loop
	Polls               // it is checking whether the wait is over
	Handles             // it is on a branch that is taken when the wait is over
	Works               // it works in a call that looked like a poll, so the loop does not only wait
)

// Loop returns the innermost loop around the frame's line in its own function, or nil.
func (t *Tree) Loop(frame summary.Frame) *loops.Loop {
	if f := t.loopsOf(frame); f != nil {
		if around := f.Loops(frame.Line); len(around) > 0 {
			return around[0]
		}
	}
	return nil
}

// Waiting finds the loop that a running stack may be spinning in, and returns the stack from that loop's first
// line outwards. The source shows which paths change nothing; the stack shows what the calls on them really do.
func (t *Tree) Waiting(stack summary.Stack) (loop summary.Stack, role Role) {
	first := t.firstOutsideStandard(stack)
	polling := first == 0 || stack[first-1].Is(pollCalls...)
	for i := first; i < len(stack); i++ {
		frame := stack[i]
		f := t.loopsOf(frame)
		if f == nil {
			polling = false
			continue
		}
		for _, enclosing := range f.Loops(frame.Line) {
			if !enclosing.MaySpin {
				continue
			}
			head := frame
			head.Line = enclosing.From
			loop = slices.Concat(summary.Stack{head}, stack[i+1:])
			switch {
			case !enclosing.Idle(frame.Line):
				return loop, Handles
			case polling && (enclosing.Decides(frame.Line) || !stack[:first].Has(summary.LockCalls...)):
				return loop, Polls
			}
			return loop, Works
		}
		polling = polling && f.IdleInFunction(frame.Line)
	}
	return nil, NoLoop
}

// Sleep returns the purpose of a stack's wait on the clock, and the frame whose loop shows it.
// It looks past functions that only sleep.
func (t *Tree) Sleep(stack summary.Stack) (loops.Purpose, summary.Frame) {
	for _, frame := range stack[t.firstOutsideStandard(stack):] {
		f := t.loopsOf(frame)
		if f == nil {
			break
		}
		if purpose := f.Sleep(frame.Line); purpose != loops.Unknown {
			return purpose, frame
		}
		if !f.OnlySleeps(frame.Line) {
			break
		}
	}
	return loops.Unknown, summary.Frame{}
}

// firstOutsideStandard returns the index of the innermost frame outside the standard library, or len(stack).
func (t *Tree) firstOutsideStandard(stack summary.Stack) int {
	if i := slices.IndexFunc(stack, func(f summary.Frame) bool { return t.Owner(f) != Standard }); i >= 0 {
		return i
	}
	return len(stack)
}

// loopsOf returns the loops of the frame's file, or nil without its source.
func (t *Tree) loopsOf(frame summary.Frame) *loops.File {
	f := t.source(frame)
	if f.loops == nil && f.syntax != nil {
		f.loops = loops.NewFile(f.fset, f.syntax)
	}
	return f.loops
}
