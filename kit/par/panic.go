package par

import (
	"fmt"
	"runtime/debug"
)

// Panic is what the caller panics with when an item has panicked, whether the
// item ran on a worker or inline. If several did, it is the first. Nested calls
// pass on the innermost Panic.
type Panic struct {
	Value any    // what the item passed to panic
	Stack []byte // the item's goroutine at that moment, as from [debug.Stack]
}

// Error returns the value and the stack, so that a crash prints both.
func (p *Panic) Error() string { return fmt.Sprintf("%v\n\n%s", p.Value, p.Stack) }

// Unwrap returns Value if that is an error, such as a [runtime.Error].
func (p *Panic) Unwrap() error {
	err, _ := p.Value.(error)
	return err
}

// asPanic must be called while the stack that panicked is still there.
func asPanic(value any) *Panic {
	if p, ok := value.(*Panic); ok {
		return p
	}
	return &Panic{Value: value, Stack: debug.Stack()}
}
