package loops

import (
	"go/ast"
	"regexp"
	"strings"
	"time"

	"github.com/schedscope/schedscope/internal/loops/code"
)

const (
	// longestNap is where a sleep stops costing more in wake-ups than anyone would notice.
	longestNap = time.Millisecond
	// deepestCall also ends recursion.
	deepestCall = 3
)

// question matches the names of functions that by convention only report a state.
var question = regexp.MustCompile(`^(?i:is|has|num)[A-Z]|^(?i:(get)?(len|size|count|pending|state|status)|ready|done|running|closed|stopped|finished|busy|idle|alive|active|empty|full)$`)

// call follows a call whose arguments have been seen to. used says whether its result is.
func (w *walker) call(call *ast.CallExpr, in ways, used bool) ways {
	if w.IsConversion(call) {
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
		if w.Element(call.Args[0]) != nil {
			return in.with(Polls)
		}
		return in
	case "context.Context.Err", "runtime.NumGoroutine", "sync.Map.Load", "sync.Mutex.TryLock", "sync.RWMutex.TryLock", "sync.RWMutex.TryRLock":
		return in.with(Polls)
	case "sync.Locker.Lock", "sync.Mutex.Lock", "sync.RWMutex.Lock", "sync.RWMutex.RLock":
		return in.with(Polls | holding)
	case "sync.Locker.Unlock", "sync.Mutex.Unlock", "sync.RWMutex.Unlock", "sync.RWMutex.RUnlock":
		return in.settled(holding, 0)
	case "cap", "min", "max", "errors.Is", "os.IsNotExist", "context.Context.Done":
		return in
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
	if !used || name != "" && !strings.Contains(name, ".") { // a built-in such as append
		return w.work()
	}
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok && len(call.Args) == 0 && question.MatchString(selector.Sel.Name) {
		return in.with(Asks)
	}
	return w.attempt(in).with(Asks)
}

// attempt follows a call that may do work, or may find none to do. Only one
// can be open at a time, since a result says nothing of the call before.
func (w *walker) attempt(in ways) ways {
	w.worked = true
	return in.without(unanswered).with(unanswered)
}

func (w *walker) sleep(call *ast.CallExpr, in ways) ways {
	switch length, constant := w.Int(call.Args[0]); {
	case !constant || time.Duration(length) >= longestNap:
		return w.work()
	case length <= 0:
		return in.with(Yields)
	}
	return in.without(holding).then(Way{Traits: Naps, Nap: call})
}

// atomic tells waiting for a value from retrying an update. A compare-and-swap
// that expects what it has just read fails only when another goroutine made progress.
func (w *walker) atomic(operation string, call *ast.CallExpr, in ways, used bool) ways {
	if strings.HasPrefix(operation, "Load") {
		return in.with(Polls)
	}
	if used && strings.HasPrefix(operation, "CompareAndSwap") {
		if expected := w.TypesInfo.Types[call.Args[len(call.Args)-2]]; expected.Value != nil {
			return w.attempt(in.with(Polls))
		}
	}
	return w.work()
}

// enter follows a call of one of the package's own functions.
func (w *walker) enter(function code.Function, in ways, used bool) ways {
	if w.depth == deepestCall {
		return w.work()
	}
	callee := newWalker(w.Package, w.Cursor(function.Body), w.depth+1)
	out := callee.statement(function.Body, ways{{}}).or(callee.returns)
	switch {
	case !callee.worked:
		return in.then(out...)
	case used && len(callee.refusals) > 0:
		return w.attempt(in).then(callee.refusals...)
	}
	return w.work()
}
