package loops

import (
	"go/ast"
	"go/types"
	"regexp"
	"strings"
	"time"

	"github.com/schedscope/schedscope/internal/loops/code"
)

const (
	// maxPollSleep is where a sleep stops costing more in wake-ups than anyone would notice.
	maxPollSleep = time.Millisecond
	// maxCallDepth also ends recursion.
	maxCallDepth = 3
)

// getterName matches the names of functions that by convention only report a state.
var getterName = regexp.MustCompile(`^(?i:is|has|num)[A-Z]|^(?i:(get)?(len|size|count|pending|state|status)|` +
	`ready|done|running|closed|stopped|finished|busy|idle|alive|active|empty|full)$`)

// iteratorStep matches the methods that take an iterator's next item, which is progress however cheap.
var iteratorStep = regexp.MustCompile(`\.(Next|Scan|More|Loop)$`)

// call follows a call whose arguments have been followed. used says whether its result is.
func (w *walker) call(call *ast.CallExpr, in paths, used bool) paths {
	if w.IsConversion(call) {
		return in
	}
	if w.isSleepLine(call.Lparen) {
		return in.with(Sleeps)
	}
	if w.sleepLine > 0 && bookkeeping.MatchString(types.ExprString(call.Fun)) {
		return in
	}
	name := w.Callee(call)
	switch name {
	case "runtime.Gosched":
		return in.with(Yields)
	case "time.Sleep":
		return w.sleep(call, in)
	case "time.Now", "time.Since", "time.Until":
		return in.with(Timed)
	case "len":
		if len(call.Args) == 1 && (w.Element(call.Args[0]) != nil || w.Untyped(call.Args[0])) {
			return in.with(Polls)
		}
		return in
	case "context.Context.Err", "runtime.NumGoroutine", "sync.Map.Load", "sync.Mutex.TryLock", "sync.RWMutex.TryLock",
		"sync.RWMutex.TryRLock":
		return in.with(Polls)
	case "sync.Locker.Lock", "sync.Mutex.Lock", "sync.RWMutex.Lock", "sync.RWMutex.RLock":
		return in.with(Polls | locked)
	case "sync.Locker.Unlock", "sync.Mutex.Unlock", "sync.RWMutex.Unlock", "sync.RWMutex.RUnlock":
		return in.settled(locked, 0)
	case "cap", "min", "max", "errors.Is", "os.IsNotExist":
		return in
	case "context.Context.Done":
		if used { // else it is a WaitGroup's, resolved by name
			return in
		}
		return w.work()
	case "sync.WaitGroup.Wait", "sync.Cond.Wait":
		return w.work()
	}
	switch {
	case strings.HasPrefix(name, "time.Time."), strings.HasPrefix(name, "time.Duration."):
		return in
	case strings.HasPrefix(name, "sync/atomic."):
		return w.atomic(code.LastName(name), call, in, used)
	}
	if function, ok := w.Function(call.Fun); ok {
		return w.enter(function, in, used)
	}
	builtin := name != "" && !strings.Contains(name, ".")
	if w.trustCalls && !builtin && !iteratorStep.MatchString(types.ExprString(call.Fun)) {
		return in.with(Queries)
	}
	if !used || builtin {
		return w.work()
	}
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok && len(call.Args) == 0 && getterName.MatchString(selector.Sel.Name) {
		return in.with(Queries)
	}
	return w.attempt(in).with(Queries)
}

// attempt follows a call that may do work, or may find none to do. Only one
// can be open at a time, since a result says nothing of the call before.
func (w *walker) attempt(in paths) paths {
	w.worked = true
	return in.without(unchecked).with(unchecked)
}

func (w *walker) sleep(call *ast.CallExpr, in paths) paths {
	if len(call.Args) != 1 || w.sleepLine > 0 {
		return w.work()
	}
	switch length, constant := w.Int(call.Args[0]); {
	case !constant || time.Duration(length) >= maxPollSleep:
		return w.work()
	case length <= 0:
		return in.with(Yields)
	}
	return in.without(locked).then(Path{Traits: Sleeps, Sleep: call})
}

// atomic tells waiting for a value from retrying an update. A compare-and-swap
// that expects what it has just read fails only when another goroutine made progress.
func (w *walker) atomic(operation string, call *ast.CallExpr, in paths, used bool) paths {
	if strings.HasPrefix(operation, "Load") {
		return in.with(Polls)
	}
	if used && strings.HasPrefix(operation, "CompareAndSwap") && len(call.Args) >= 2 {
		if expected := w.TypesInfo.Types[call.Args[len(call.Args)-2]]; expected.Value != nil {
			return w.attempt(in.with(Polls))
		}
	}
	return w.work()
}

// enter follows a call of one of the package's own functions.
func (w *walker) enter(function code.Function, in paths, used bool) paths {
	if w.depth == maxCallDepth && w.trustCalls {
		return in.with(Queries)
	}
	if w.depth == maxCallDepth {
		return w.work()
	}
	callee := newWalker(w.Package, w.Cursor(function.Body), w.policy)
	callee.depth = w.depth + 1
	out := callee.function()
	switch {
	case !callee.worked, w.trustCalls && len(out) > 0:
		return in.then(out...)
	case used && len(callee.failures) > 0:
		return w.attempt(in).then(callee.failures...)
	}
	return w.work()
}
