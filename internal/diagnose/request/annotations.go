package request

import (
	"maps"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
	"github.com/schedscope/schedscope/internal/diagnose/request/routelog"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// What kit/watch's middleware leaves in a trace.
const (
	middlewareTask = "http.request"
	routeCategory  = "route"
	slowCategory   = "schedscope.slow"
)

const (
	maxSpans = 200
	// maxOpenTasks bounds the memory for a program that forgets to end its tasks.
	maxOpenTasks = 1 << 18
	// The positions of what is not among a request's spans: its own task, and spans past maxSpans.
	wholeRequest = -1
	droppedSpan  = -2
)

// openSpan is a task or region of a request that has not ended.
type openSpan struct {
	request      *pending
	index, depth int
}

type openRegion struct {
	openSpan
	name exectrace.StringID
}

// opener is the kind of code that opened a task.
type opener uint8

const (
	byProgram opener = iota + 1
	byOtelHTTP
	byClient
)

type annotations struct {
	tasks   map[uint64]openSpan
	regions map[exectrace.Slot][]openRegion
	openers map[exectrace.StackID]opener
}

func newAnnotations() annotations {
	return annotations{
		tasks:   map[uint64]openSpan{},
		regions: map[exectrace.Slot][]openRegion{},
		openers: map[exectrace.StackID]opener{},
	}
}

func (a *annotations) innermostRegion(slot exectrace.Slot) openRegion {
	regions := a.regions[slot]
	return regions[len(regions)-1]
}

func (a *annotations) forget(r *pending) {
	for _, id := range r.tasks {
		delete(a.tasks, id)
	}
	r.tasks = nil
}

func (a *annotations) opener(batch *exectrace.Batch, id exectrace.StackID) opener {
	if a.openers[id] == 0 {
		a.openers[id] = openerOf(batch.Stacks[id])
	}
	return a.openers[id]
}

func openerOf(stack summary.Stack) opener {
	if stack.Has(clients...) {
		return byClient
	}
	for _, frame := range stack {
		if frame.Is(otelHTTP) {
			return byOtelHTTP
		}
		if !frame.Is("runtime/trace.", "go.opentelemetry.io/otel") {
			break
		}
	}
	return byProgram
}

func (f *Finder) annotate(batch *exectrace.Batch, e *exectrace.Event, g *goroutine) {
	switch e.Kind {
	case exectrace.TaskBegin:
		f.beginTask(batch, e, g)
	case exectrace.TaskEnd:
		f.endTask(e)
	case exectrace.RegionBegin:
		f.beginRegion(batch, e, g)
	case exectrace.RegionEnd:
		f.endRegion(e, g)
	case exectrace.Log:
		f.log(batch, e)
	}
}

// enclosing returns the request that an annotation in this task belongs to, if any, and the depth for it.
func (f *Finder) enclosing(task uint64, slot exectrace.Slot) (r *pending, depth int) {
	parent, inTask := f.annotations.tasks[task]
	r = f.serving(slot)
	if r != nil && (!r.begun || r.hijacked) {
		r = nil
	}
	// A server's request comes before a task that is around the whole server.
	if inTask && (r == nil || r.source == Task || parent.request.source != Task) {
		r, depth = parent.request, parent.depth+1
	}
	if f.goroutines[slot].inRegion {
		if region := f.annotations.innermostRegion(slot); region.request == r {
			depth = max(depth, region.depth+1)
		}
	}
	return r, depth
}

func (f *Finder) beginTask(batch *exectrace.Batch, e *exectrace.Event, g *goroutine) {
	parent, text := batch.Parent(e), batch.Strings[e.Name]
	r, depth := f.enclosing(parent, e.G)
	if r != nil && r.source == Task && parent == 0 {
		r = nil
	}
	opener := f.annotations.opener(batch, e.Stack)
	switch {
	case r != nil:
		if r.source != Task && depth == 0 {
			r.name.noteTask(text, opener)
		}
		if span := r.beginSpan(text, depth, e); span.index != droppedSpan {
			f.annotations.tasks[e.Value] = span
			r.tasks = append(r.tasks, e.Value)
		}
	case parent == 0 && opener != byClient:
		if len(f.annotations.tasks) >= maxOpenTasks {
			f.dropOldestTasks()
		}
		r = f.begin(Task, e.Time, e, nil)
		r.name.task = text
		r.tasks = append(r.tasks, e.Value)
		f.annotations.tasks[e.Value] = openSpan{request: r, index: wholeRequest, depth: -1}
		if g.role == noRole {
			g.request = r
		}
	}
}

func (f *Finder) dropOldestTasks() {
	ids := slices.Sorted(maps.Keys(f.annotations.tasks))
	for _, id := range ids[:len(ids)/2] {
		task, open := f.annotations.tasks[id]
		delete(f.annotations.tasks, id)
		if open && task.index == wholeRequest {
			f.cutTask(task.request)
		}
	}
}

func (f *Finder) endTask(e *exectrace.Event) {
	task, open := f.annotations.tasks[e.Value]
	switch {
	case !open:
	case task.index == wholeRequest:
		r := task.request
		r.End, r.G, r.GoID = e.Time, e.G, e.GoID
		f.endTopLevelTask(r)
	default:
		// It stays in the map until the request ends, since a child may begin after its parent's end.
		task.end(e)
	}
}

func (f *Finder) beginRegion(batch *exectrace.Batch, e *exectrace.Event, g *goroutine) {
	r, depth := f.enclosing(e.Value, e.G)
	if r == nil {
		return
	}
	regions := f.annotations.regions[e.G]
	// Regions that were never ended would pile up.
	for len(regions) > 0 && (regions[len(regions)-1].request.over || len(regions) >= maxSpans) {
		regions = regions[:len(regions)-1]
	}
	f.annotations.regions[e.G] = append(regions, openRegion{r.beginSpan(batch.Strings[e.Name], depth, e), e.Name})
	g.inRegion = true
}

func (f *Finder) endRegion(e *exectrace.Event, g *goroutine) {
	if !g.inRegion {
		return
	}
	regions := f.annotations.regions[e.G]
	last := len(regions) - 1
	if regions[last].name != e.Name {
		return
	}
	regions[last].end(e)
	if g.inRegion = last > 0; g.inRegion {
		f.annotations.regions[e.G] = regions[:last]
	} else {
		delete(f.annotations.regions, e.G)
	}
}

func (f *Finder) log(batch *exectrace.Batch, e *exectrace.Event) {
	r, _ := f.enclosing(e.Value, e.G)
	if r == nil {
		return
	}
	switch message := batch.Message(e); batch.Strings[e.Name] {
	case slowCategory:
		r.Flagged = true
	case routeCategory:
		r.name.route = shorten(message)
	case routelog.Path:
		if r.name.path == "" {
			r.name.path = shorten(message)
		}
		r.pprof = r.pprof || strings.Contains(message, pprofPath)
	case routelog.Pattern:
		r.name.pattern = shorten(message)
	case routelog.Method:
		r.name.route = shorten(strings.TrimPrefix(message, "/"))
	case routelog.Stream:
		r.stream = true
	}
}

func (r *pending) beginSpan(text string, depth int, e *exectrace.Event) openSpan {
	if len(r.Spans) >= maxSpans {
		return openSpan{request: r, index: droppedSpan, depth: depth}
	}
	r.Spans = append(r.Spans, Span{Name: text, Depth: depth, G: e.G, GoID: e.GoID, Start: e.Time, End: unknown})
	return openSpan{request: r, index: len(r.Spans) - 1, depth: depth}
}

func (s openSpan) end(e *exectrace.Event) {
	if s.index >= 0 && !s.request.over {
		span := &s.request.Spans[s.index]
		span.End, span.G, span.GoID = e.Time, e.G, e.GoID
	}
}

func (r *pending) clipSpans() {
	r.Spans = slices.DeleteFunc(r.Spans, func(span Span) bool { return span.Start > r.End })
	for i := range r.Spans {
		if span := &r.Spans[i]; span.End == unknown || span.End > r.End {
			span.End = r.End
		}
	}
}
