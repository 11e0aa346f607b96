package summary

import (
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/callstack"
)

// ProbeFile is the name of the file that capture adds to a program.
const ProbeFile = callstack.ProbeFile

// Frame is one call in a stack.
type Frame = callstack.Frame

// Stack lists frames, the innermost first.
type Stack []Frame

// Has reports whether the name of any function in the stack starts with one of the prefixes.
func (s Stack) Has(prefixes ...string) bool {
	return slices.ContainsFunc(s, func(f Frame) bool { return f.Is(prefixes...) })
}

// Fork finds the innermost call that two stacks of one goroutine are both in,
// and returns its index in each.
func (s Stack) Fork(other Stack) (mine, theirs int, ok bool) {
	mine, theirs = len(s)-1, len(other)-1
	if mine < 0 || theirs < 0 || s[mine].Function != other[theirs].Function {
		return 0, 0, false
	}
	for mine > 0 && theirs > 0 && s[mine].Line == other[theirs].Line && s[mine-1].Function == other[theirs-1].Function {
		mine, theirs = mine-1, theirs-1
	}
	return mine, theirs, true
}
