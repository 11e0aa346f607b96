package request

import (
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
)

// proxiedStream is how long a reverse proxy must go on flushing for a response to count as a stream.
// It flushes each piece of any response that has no length.
const proxiedStream = time.Second

func (f *Finder) create(batch *exectrace.Batch, e *exectrace.Event, g *goroutine) {
	*g = goroutine{readyAt: e.Time}
	if e.By == exectrace.NoSlot {
		return
	}
	creator := &f.goroutines[e.By]
	if f.placeOf(batch, e.ByStack) != elsewhere {
		f.followOther(creator, e)
	}
	g.request, g.connection = f.serving(e.By), creator.connection
	if creator.role == acceptor {
		g.request = nil
		g.connection = &connection{server: creator.connection.server}
	}
	switch f.placeOf(batch, e.Stack) {
	case inConnection:
		g.role = http1Connection
		f.awaitRequest(g, e, e.Time)
	case inHTTP2Handler:
		f.beginHandler(HTTP, g, e, creator)
	case inCall:
		// grpc-go can serve under an HTTP handler, which is the request then.
		if g.request == nil || g.request.source == Task {
			f.beginHandler(GRPC, g, e, creator)
		}
	}
}

func (f *Finder) unblock(batch *exectrace.Batch, e *exectrace.Event, g *goroutine) {
	g.readyAt = e.Time
	if g.role == http1Connection && g.request.Start == unknown {
		g.request.Start = e.Time
	}
	if e.By == exectrace.NoSlot {
		return
	}
	switch waker := &f.goroutines[e.By]; f.placeOf(batch, e.ByStack) {
	case elsewhere:
	case dispatchingCall:
		if g.role == noRole {
			f.beginHandler(GRPC, g, e, waker)
		}
	default:
		f.followOther(waker, e)
	}
}

func (f *Finder) exit(e *exectrace.Event, g *goroutine) {
	switch g.role {
	case http1Connection:
		// A connection that net/http still owned would have been closed.
		g.request.hijacked = !g.request.returned
		f.end(g.request)
	case handler:
		f.end(g.request)
	case takenOver:
		if g.request != nil {
			f.end(g.request)
		}
	}
	if g.inRegion {
		delete(f.annotations.regions, e.G)
	}
	*g = goroutine{}
}

func (f *Finder) beginHandler(source Source, g *goroutine, e *exectrace.Event, reader *goroutine) {
	if reader.connection == nil {
		reader.connection = &connection{}
	}
	g.role, g.connection = handler, reader.connection
	g.request = f.begin(source, e.Time, e, g.connection)
}

// awaitRequest opens a connection's next request ahead of time, so that all the work for it has its handle.
func (f *Finder) awaitRequest(g *goroutine, e *exectrace.Event, start time.Duration) {
	if g.connection == nil {
		g.connection = &connection{}
	}
	g.request = f.begin(HTTP, start, e, g.connection)
	g.request.begun = false
}

// followOther follows the goroutine that created or unblocked the event's.
func (f *Finder) followOther(g *goroutine, e *exectrace.Event) {
	own := exectrace.Event{Time: e.Time, Kind: e.Kind, G: e.By}
	if g.role != noRole && g.request != nil {
		own.GoID = g.request.GoID
	}
	f.follow(g, &own, &f.stacks[e.ByStack])
}

// follow moves a goroutine on to the place in a server that its stack shows.
func (f *Finder) follow(g *goroutine, e *exectrace.Event, stack *stackInfo) {
	switch stack.place {
	case acceptingHTTP:
		f.accept(g, e.GoID, HTTP)
	case acceptingGRPC:
		f.accept(g, e.GoID, GRPC)
	case inHTTP2Connection:
		if (g.role == http1Connection || g.role == takenOver) && g.request != nil {
			// It read the preface, or was hijacked for h2c.
			g.request.begun = false
			f.end(g.request)
		}
		g.role, g.request = takenOver, nil
	case inHTTP2Handler:
		f.followHandler(HTTP, g, e, stack)
	case inCall:
		f.followHandler(GRPC, g, e, stack)
	case inTimeoutHandler:
		if g.request != nil {
			g.request.noteHandler(stack)
		}
	case awaitingCall:
		if g.role == handler && e.Kind == exectrace.GoBlock && e.Reason == exectrace.Receive {
			f.end(g.request)
			g.role, g.request = noRole, nil
		}
	case inHandshake, awaitingRequest, inHandler, finishing, finished, closing:
		f.followConnection(g, e, stack)
	}
	if g.role != noRole && g.request != nil && g.request.GoID == 0 {
		g.request.GoID = e.GoID
	}
}

func (f *Finder) accept(g *goroutine, goID uint64, source Source) {
	if g.role != acceptor {
		g.role, g.request = acceptor, nil
		g.connection = &connection{server: f.endpoints.servers.listen(source)}
	}
	if goID != 0 {
		g.connection.server.goID = goID
	}
}

func (f *Finder) followHandler(source Source, g *goroutine, e *exectrace.Event, stack *stackInfo) {
	if g.role == noRole && (g.request == nil || g.request.source == Task) {
		f.beginHandler(source, g, e, g)
		g.request.Start, g.request.cut = 0, true
	}
	if g.request != nil && !g.request.over {
		f.note(g.request, e, stack)
	}
}

func (f *Finder) followConnection(g *goroutine, e *exectrace.Event, stack *stackInfo) {
	if g.role == noRole {
		f.joinConnection(g, e, stack.place)
	}
	if g.role != http1Connection {
		if g.request != nil {
			g.request.noteHandler(stack)
		}
		return
	}
	r := g.request
	if stack.place == closing {
		f.end(r)
		g.role, g.request = takenOver, nil
		return
	}
	between := stack.place != inHandler && stack.place != finishing
	pipelined := stack.place == inHandler && r.returned // the next request was in the buffer, and needed no read
	if r.begun && (between || pipelined) {
		f.end(r)
		f.awaitRequest(g, e, unknown)
		r = g.request
	}
	waits := e.To == exectrace.Waiting && e.Reason.Blocks()
	switch {
	case stack.place == inHandshake, stack.place == finished, stack.place == awaitingRequest && waits:
		r.Start = unknown
		return
	case stack.place == finishing && !r.begun && !stack.writes:
		return // it discards the last request's body
	case r.Start == unknown:
		r.Start = e.Time
	}
	if stack.place == awaitingRequest {
		return
	}
	r.begun = true
	r.returned = stack.place == finishing
	if stack.writes && e.Kind != exectrace.GoStatus {
		r.End = e.Time
	}
	f.note(r, e, stack)
	if stack.hijacks {
		r.hijacked, g.role = true, takenOver
	}
}

// joinConnection starts to follow a connection that is older than the trace.
func (f *Finder) joinConnection(g *goroutine, e *exectrace.Event, at place) {
	g.role = http1Connection
	f.awaitRequest(g, e, g.readyAt)
	switch {
	case at == inHandler || at == finishing:
		g.request.Start, g.request.begun, g.request.cut = 0, true, true
	case g.readyAt == 0:
		g.request.Start = unknown
	}
}

// note records what a stack inside a request says about it.
func (f *Finder) note(r *pending, e *exectrace.Event, stack *stackInfo) {
	r.noteHandler(stack)
	if !r.pprof && stack.root != "" {
		f.endpoints.servers.noteRoot(r.connection, stack.root)
	}
	// A stream flushes, waits for more to say, and flushes again.
	switch {
	case stack.flushes && r.firstFlush == unknown:
		r.firstFlush = e.Time
	case stack.flushes && r.waitedSinceFlush:
		r.stream = r.stream || !stack.proxies || e.Time-r.firstFlush >= proxiedStream
	case r.firstFlush != unknown && e.Kind == exectrace.GoBlock && e.Reason.Blocks() && !stack.flushes && !stack.writes:
		r.waitedSinceFlush = true
	}
}

func (r *pending) noteHandler(stack *stackInfo) {
	r.pprof = r.pprof || stack.pprof
	r.stream = r.stream || stack.streams
	if stack.handler != nil && (r.name.handler == nil || stack.depth > r.name.handlerDepth) {
		r.name.handler, r.name.handlerDepth = stack.handler, stack.depth
	}
}
