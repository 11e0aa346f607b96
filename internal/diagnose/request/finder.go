package request

import (
	"maps"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
)

// unknown stands for a time that has not come, or is not in the trace.
const unknown time.Duration = -1

// rememberedHandles is how many of the latest handles can be resolved.
const rememberedHandles = 1 << 21

// Finder is given a trace's events in order, and reports each request as soon as its end is known.
type Finder struct {
	report func(*Request)

	now        time.Duration
	places     []place     // by StackID, apart from stacks so that the common case touches little memory
	stacks     []stackInfo // by StackID, as far as the last one in a server
	goroutines []goroutine // by Slot

	open       map[Handle]*pending
	lastHandle Handle
	named      []uint16 // a ring: one more than the index of each handle's endpoint

	annotations annotations
	held        heldTasks
	endpoints   endpoints
	setApart    SetApart
}

// role is what a goroutine does for a server.
type role uint8

const (
	noRole role = iota
	acceptor
	http1Connection
	// takenOver is a connection that was hijacked, speaks HTTP/2 or is being closed.
	takenOver
	// handler serves one HTTP/2 request or gRPC call, until it exits or waits for another.
	handler
)

type goroutine struct {
	// request is its own if it has a role, and otherwise inherited. It may be over.
	request    *pending
	connection *connection
	// readyAt is when it was created or last unblocked.
	readyAt  time.Duration
	role     role
	inRegion bool
}

// pending is a request that has not been reported.
type pending struct {
	Request
	handle     Handle
	source     Source
	connection *connection
	name       name

	// begun is false while an HTTP/1.1 connection has shown no sign of its next request.
	begun, returned, over        bool
	cut, stream, hijacked, pprof bool
	firstFlush                   time.Duration
	waitedSinceFlush             bool
	tasks                        []uint64
}

// NewFinder returns a Finder that calls report with each request, which report may keep.
func NewFinder(report func(*Request)) *Finder {
	return &Finder{report: report, open: map[Handle]*pending{}, annotations: newAnnotations(), endpoints: newEndpoints()}
}

// Consume observes each of the batch's events.
func (f *Finder) Consume(batch *exectrace.Batch) {
	for i := range batch.Events {
		f.Observe(batch, &batch.Events[i])
	}
}

// Observe takes the next event, which is in batch.
func (f *Finder) Observe(batch *exectrace.Batch, e *exectrace.Event) {
	f.now = e.Time
	if e.Kind != exectrace.GoStart && e.Kind != exectrace.GoSyscallEnd { // common, and say nothing
		f.observe(batch, e)
	}
}

func (f *Finder) observe(batch *exectrace.Batch, e *exectrace.Event) {
	if e.G == exectrace.NoSlot {
		return
	}
	if len(f.goroutines) < batch.Slots || len(f.places) < len(batch.Stacks) {
		f.grow(batch)
	}
	g := &f.goroutines[e.G]
	switch e.Kind {
	case exectrace.GoCreate:
		f.create(batch, e, g)
	case exectrace.GoUnblock:
		f.unblock(batch, e, g)
	case exectrace.GoExit:
		f.exit(e, g)
	case exectrace.CPUSample:
		// A sample's time is not exact enough to say that a request has begun.
		if g.request != nil && f.placeOf(batch, e.Stack) != elsewhere {
			g.request.noteHandler(&f.stacks[e.Stack])
		}
	default:
		if e.Stack != exectrace.NoStack && f.placeOf(batch, e.Stack) != elsewhere {
			f.follow(g, e, &f.stacks[e.Stack])
		}
		if e.Kind >= exectrace.TaskBegin {
			f.annotate(batch, e, g)
		}
	}
}

func (f *Finder) grow(batch *exectrace.Batch) {
	f.goroutines = append(f.goroutines, make([]goroutine, max(0, batch.Slots-len(f.goroutines)))...)
	f.places = append(f.places, make([]place, max(0, len(batch.Stacks)-len(f.places)))...)
}

func (f *Finder) placeOf(batch *exectrace.Batch, id exectrace.StackID) place {
	if f.places[id] == unclassified {
		f.classify(batch, id)
	}
	return f.places[id]
}

func (f *Finder) classify(batch *exectrace.Batch, id exectrace.StackID) {
	info := classify(batch.Stacks[id], f.endpoints.calls)
	f.places[id] = info.place
	if info.place != elsewhere {
		f.stacks = append(f.stacks, make([]stackInfo, max(0, int(id)+1-len(f.stacks)))...)
		f.stacks[id] = info
	}
}

// Serving returns the request that the goroutine is working for now: its own, the one whose region it is in, or
// the one that started it. Between requests, an HTTP/1.1 connection serves its next.
func (f *Finder) Serving(slot exectrace.Slot) Handle {
	if int(slot) >= len(f.goroutines) {
		return NoRequest
	}
	if r := f.serving(slot); r != nil {
		return r.handle
	}
	return NoRequest
}

func (f *Finder) serving(slot exectrace.Slot) *pending {
	g := &f.goroutines[slot]
	if g.inRegion {
		if r := f.annotations.innermostRegion(slot).request; !r.over {
			return r
		}
	}
	if g.request == nil || g.request.over {
		return nil
	}
	return g.request
}

// EndpointOf returns a request's endpoint, or for one that is still open the best that is known so far.
// It returns nil for what turned out to be no request, and for a handle two million requests old.
func (f *Finder) EndpointOf(handle Handle) *Endpoint {
	if handle == NoRequest || f.lastHandle-handle >= rememberedHandles {
		return nil
	}
	if index := f.named[handle%rememberedHandles]; index > 0 {
		return f.endpoints.all[index-1]
	}
	if r := f.open[handle]; r != nil && r.begun && !r.pprof && (r.source != Task || f.held.isWork[r.name.task]) {
		return f.endpoints.find(r)
	}
	return nil
}

// Finish ends the stream, and settles the endpoints' names.
func (f *Finder) Finish() SetApart {
	f.finishTasks()
	for _, handle := range slices.Sorted(maps.Keys(f.open)) {
		r := f.open[handle]
		answered := r.returned && r.End != unknown
		// The trace was saved for a flagged request, and may stop between its handler's return and its response.
		if !answered && !r.Flagged {
			r.cut = true
			r.stream = r.stream || r.waitedSinceFlush
		}
		f.end(r)
	}
	f.endpoints.settle()
	return f.setApart
}

func (f *Finder) begin(source Source, start time.Duration, e *exectrace.Event, on *connection) *pending {
	if f.lastHandle++; f.lastHandle == NoRequest {
		f.lastHandle++
	}
	at := int(f.lastHandle % rememberedHandles)
	for len(f.named) <= at {
		f.named = append(f.named, 0)
	}
	f.named[at] = 0
	r := &pending{handle: f.lastHandle, source: source, connection: on, begun: true, firstFlush: unknown}
	r.Start, r.End = start, unknown
	r.G, r.GoID = e.G, e.GoID
	f.open[r.handle] = r
	return r
}

// end closes a request, and reports it or sets it apart.
func (f *Finder) end(r *pending) {
	r.over = true
	delete(f.open, r.handle)
	f.annotations.forget(r)
	if !r.begun || r.pprof {
		return
	}
	if r.End == unknown {
		r.End = f.now
	}
	r.clipSpans()
	f.remember(r)
	r.SetApart = true
	switch {
	case r.hijacked:
		f.setApart.Hijacked++
	case r.stream:
		f.setApart.Streams++
	case r.cut:
		f.setApart.Cut++
	default:
		r.SetApart = false
		r.Endpoint.used = true
		r.Endpoint.path.count()
	}
	if r.Flagged || !r.SetApart {
		// A copy, since goroutines that the request started hold on to the rest.
		reported := r.Request
		f.report(&reported)
	}
	r.Spans = nil
}

func (f *Finder) remember(r *pending) {
	r.Endpoint = f.endpoints.find(r)
	if f.lastHandle-r.handle < rememberedHandles {
		f.named[r.handle%rememberedHandles] = uint16(r.Endpoint.Index + 1)
	}
}
