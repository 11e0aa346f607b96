package request

import (
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// place is where in a server a stack is.
type place uint8

const (
	unclassified place = iota
	elsewhere

	acceptingHTTP
	acceptingGRPC

	// On an HTTP/1.1 connection's goroutine.
	inConnection // in none of the following
	inHandshake
	awaitingRequest
	inHandler
	finishing // the handler has returned
	finished  // the response has been written
	closing   // nothing follows, though a panic still has the handler on the stack

	inHTTP2Connection
	inHTTP2Handler
	inTimeoutHandler // the goroutine on which http.TimeoutHandler runs its handler

	dispatchingCall // hands a gRPC call to a worker
	awaitingCall    // an idle worker
	inCall
)

// stackInfo is what a stack says about the request that it is in.
type stackInfo struct {
	place place

	writes, flushes, proxies, hijacks, streams, pprof bool

	// root is the server's outermost handler, and handler the innermost. depth counts the frames outside that.
	root    string
	handler *handlerCall
	depth   int
}

func classify(stack summary.Stack, calls handlerCalls) stackInfo {
	functions := functionsOf(stack)
	info := stackInfo{place: placeOf(functions)}
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(functions, name) })
	}
	switch info.place {
	case inHandler, finishing, inHTTP2Handler, inTimeoutHandler:
		info.writes = has(httpWrite) || has(httpSendFile) && stack.Has("internal/poll.SendFile", "internal/poll.Splice")
		info.flushes = has(httpFlush, http2Flush) && !has(http2Finish)
		info.proxies = has(httpProxyCopy)
		info.hijacks = has(httpHijack)
		info.pprof = stack.Has(pprofPackage)
		info.root = rootHandler(functions)
		info.handler, info.depth = calls.innermost(stack)
	case inCall:
		info.handler = calls.generated(stack)
		unary := has(grpcOldUnary) || slices.ContainsFunc(functions, isUnaryWrapper)
		info.streams = has(grpcOldStream) || !unary && (info.handler != nil || has(grpcSend, grpcReceive))
	}
	return info
}

// functionsOf lists a stack's functions, the outermost first, with one spelling for each copy of HTTP/2.
func functionsOf(stack summary.Stack) []string {
	functions := make([]string, 0, len(stack))
	for _, frame := range slices.Backward(stack) {
		name := frame.Function
		for _, prefix := range http2Copies {
			if rest, ok := strings.CutPrefix(name, prefix); ok {
				name = http2Bundled + rest
			}
		}
		functions = append(functions, name)
	}
	return functions
}

func placeOf(functions []string) place {
	if len(functions) == 0 {
		return elsewhere
	}
	// The innermost function outside the runtime.
	current := ""
	for _, name := range functions {
		if !strings.HasPrefix(name, "runtime.") {
			current = name
		}
	}
	switch first := functions[0]; {
	case first == http2Handler:
		return inHTTP2Handler
	case first == httpTimeout:
		return inTimeoutHandler
	case slices.Contains(functions, http2Connection):
		return inHTTP2Connection
	case first == httpConnection:
		return placeInConnection(functions)
	case current == grpcWorker:
		return awaitingCall
	case strings.HasPrefix(first, grpcDispatch+".func"), slices.Contains(functions, grpcHandler):
		return inCall
	case strings.HasPrefix(current, grpcDispatch+".func") && slices.Contains(functions, trySend):
		return dispatchingCall
	case slices.Contains(functions, httpAccept):
		return acceptingHTTP
	case slices.Contains(functions, grpcAccept):
		return acceptingGRPC
	}
	return elsewhere
}

func placeInConnection(functions []string) place {
	if slices.Contains(functions, httpDeferred) {
		return closing
	}
	if len(functions) == 1 {
		return inConnection
	}
	switch functions[1] {
	case httpHandshake:
		return inHandshake
	case httpPeek, httpReadRequest, httpReadPreface:
		return awaitingRequest
	case httpWatchClose, httpHandler:
		return inHandler
	case httpFinish:
		if slices.Contains(functions, httpStopWatch) {
			return finished
		}
		return finishing
	}
	return inConnection
}

// isUnaryWrapper allows for inlining, which puts the caller's name before the closure's.
func isUnaryWrapper(function string) bool {
	return strings.Contains(function, grpcUnary[strings.LastIndexByte(grpcUnary, '.'):]+".func")
}

func rootHandler(functions []string) string {
	at := slices.Index(functions, httpHandler)
	if at < 0 {
		return ""
	}
	for _, name := range functions[at+1:] {
		if name != httpHandlerFunc {
			return name
		}
	}
	return ""
}
