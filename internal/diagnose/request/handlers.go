package request

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// handlerCall is a function that was called as a handler. A closure may be middleware, as in next(w, r), so it
// keeps the call that it was making. Only the whole trace shows whether that line calls several functions.
type handlerCall struct {
	function string
	line     string
	callee   *handlerCall
}

// handlerCalls interns calls, so that pointers compare.
type handlerCalls map[handlerCall]*handlerCall

func (c handlerCalls) intern(call handlerCall) *handlerCall {
	if c[call] == nil {
		c[call] = &call
	}
	return c[call]
}

// maxStackDepth is the most frames that a trace has for one stack.
const maxStackDepth = 128

var closure = regexp.MustCompile(`\.func\d+(\.\d+)*$`)

// innermost returns the last function that a router called, since those before it are middleware, and how deep it is.
func (c handlerCalls) innermost(stack summary.Stack) (call *handlerCall, depth int) {
	for i := 0; i+1 < len(stack); i++ {
		name, caller := stack[i].Function, stack[i+1].Function
		dispatched := isServeHTTP(name) || isPlumbing(caller) && isServeHTTP(caller) || hasPrefix(caller, dispatchers)
		if isPlumbing(name) || !dispatched {
			continue
		}
		last := i
		for last > 0 && closure.MatchString(stack[last].Function) && mayBeHandler(stack[last-1]) {
			last--
		}
		call = c.intern(handlerCall{function: withoutImportPath(stack[last].Function)})
		for _, frame := range stack[last+1 : i+1] {
			line := fmt.Sprint(frame.File, ":", frame.Line)
			call = c.intern(handlerCall{function: withoutImportPath(frame.Function), line: line, callee: call})
		}
		depth = len(stack) - last
		if stack[len(stack)-1].Function == httpTimeout {
			depth += maxStackDepth // it continues another goroutine's stack
		}
		return call, depth
	}
	return nil, 0
}

// name follows the lines that call more than one function.
func (c handlerCalls) name(call *handlerCall) string {
	for call.callee != nil && c.callsOthers(call) {
		call = call.callee
	}
	return call.function
}

func (c handlerCalls) callsOthers(call *handlerCall) bool {
	for other := range c {
		if other.line == call.line && other.callee.function != call.callee.function {
			return true
		}
	}
	return false
}

// mayBeHandler leaves out the standard library, whose import paths have no dot, though a module's may have none too.
func mayBeHandler(frame summary.Frame) bool {
	host, _, _ := strings.Cut(frame.Package(), "/")
	return !isPlumbing(frame.Function) && (host == "main" || strings.Contains(host, ".") || !isStandardFile(frame))
}

func isStandardFile(frame summary.Frame) bool {
	// The runtime implements some functions of other packages, such as time.Sleep.
	dir := path.Dir(frame.File)
	return strings.HasSuffix(dir, "/src/"+frame.Package()) || dir == frame.Package() || path.Base(dir) == "runtime"
}

var generatedHandler = regexp.MustCompile(`\._([^._]+)_([^.]+)_Handler$`)

// generated returns "Service/Method" from the handler that protoc-gen-go-grpc writes.
func (c handlerCalls) generated(stack summary.Stack) *handlerCall {
	for _, frame := range stack {
		if match := generatedHandler.FindStringSubmatch(frame.Function); match != nil {
			return c.intern(handlerCall{function: match[1] + "/" + match[2]})
		}
	}
	return nil
}

func isServeHTTP(function string) bool { return strings.HasSuffix(function, ".ServeHTTP") }

func isPlumbing(function string) bool {
	standard := hasPrefix(function, []string{"net/http.", "net/http/internal/", "runtime.", "runtime/"})
	return standard || hasPrefix(function, routers)
}

func hasPrefix(function string, prefixes []string) bool {
	return summary.Frame{Function: function}.Is(prefixes...)
}

func withoutImportPath(function string) string {
	function = strings.TrimSuffix(function, "-fm")
	beforeTypes, _, _ := strings.Cut(function, "[")
	return function[strings.LastIndexByte(beforeTypes, '/')+1:]
}
