// Package request finds the requests in an execution trace, and names them.
//
// A request is what net/http or grpc-go serves, or a top-level runtime/trace task. Servers need no
// instrumentation: each syscall and wait has a stack, which shows where a connection is in its cycle.
package request

import (
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
)

// Request is one finished request.
type Request struct {
	// Start is when it could be read, so that time in the run queue counts. End is when the last of its
	// response was handed over.
	Start, End time.Duration
	// G ended it, and was running at End. For a task, G may have exited by the time of the callback.
	G    exectrace.Slot
	GoID uint64

	Endpoint *Endpoint
	// Flagged is set if kit/watch saved the trace because this request was slow.
	Flagged bool
	// SetApart is set for a stream, or a request whose start the trace lacks. It belongs in no figures, and is
	// reported only if it is Flagged.
	SetApart bool
	// Spans are in the order in which they began. They lie between Start and End.
	Spans []Span
}

// Span is a task or a region inside a request.
type Span struct {
	Name  string
	Depth int
	// G ended the span, or began it if it outlasted the request.
	G          exectrace.Slot
	GoID       uint64
	Start, End time.Duration
}

// Endpoint is what requests are counted under.
//
// Some things are known only at the end: which part of a path varies, or which server an old connection
// belongs to. So Finder.Finish rewrites Name, and endpoints that then have one Name are one.
type Endpoint struct {
	// Index numbers the endpoints from zero. There are at most MaxEndpoints.
	Index  int
	Name   string
	Naming Naming
	Source Source

	server  *server
	method  string
	path    *pathNode    // set if the name is a folded path
	handler *handlerCall // set if it is ByStack
	used    bool         // a request is counted under it
}

// Naming says where a name came from.
type Naming uint8

const (
	Unnamed Naming = iota
	// ByStack is a handler's function. Only requests that blocked or were sampled in it have the name.
	ByStack
	ByRoute
	ByTask
)

// Source is what delimited a request.
type Source uint8

const (
	HTTP Source = iota
	GRPC
	Task
)

// Handle stands for a request, whose name may not be known yet.
type Handle uint32

// NoRequest is the zero Handle.
const NoRequest Handle = 0

// SetApart counts what was served and is in no endpoint.
type SetApart struct {
	Streams, Hijacked int
	// Cut requests began before the trace or ended after it.
	Cut int
}
