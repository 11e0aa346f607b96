// Package callstack has the frames and stacks that traces, dumps and profiles share.
package callstack

import (
	"net/url"
	"slices"
	"strings"
)

// ProbeFile is the name of the file that capture adds to a program. It sorts
// before the user's files, so that recording starts before their initialisers.
const ProbeFile = "0_schedscope_probe.go"

// Frame is one call in a stack.
type Frame struct {
	Function string
	File     string
	Line     int
}

// Stack lists frames, the innermost first.
type Stack []Frame

// Package returns the import path of the frame's function, or "" for an assembly routine that has none.
func (f Frame) Package() string {
	name, _, _ := strings.Cut(f.Function, "[")
	slash := strings.LastIndexByte(name, '/') + 1
	dot := strings.IndexByte(name[slash:], '.')
	if dot < 0 {
		return ""
	}
	// The linker escapes dots in the last element of a path.
	path, err := url.PathUnescape(name[:slash+dot])
	if err != nil {
		return name[:slash+dot]
	}
	return path
}

// Is reports whether the function's name starts with one of the prefixes.
func (f Frame) Is(prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(f.Function, prefix) })
}

// Tooling reports whether the frame belongs to the tracer, the profiler or the probe.
func (f Frame) Tooling() bool {
	return strings.HasSuffix(f.File, ProbeFile) || f.Is(
		"runtime/trace.Start.", "runtime/trace.(*traceMultiplexer)", "runtime/pprof.profileWriter",
		"net/http/pprof.Trace", "net/http/pprof.Profile")
}

// Has reports whether the name of any function in the stack starts with one of the prefixes.
func (s Stack) Has(prefixes ...string) bool {
	return slices.ContainsFunc(s, func(f Frame) bool { return f.Is(prefixes...) })
}
