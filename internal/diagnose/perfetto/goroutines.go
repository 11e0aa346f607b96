package perfetto

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

const (
	running  fields = `,"name":"running"`
	runnable fields = `,"name":"runnable"`

	wakeArrow   fields = `,"cat":"wake","name":"wake","bp":"e"`
	createArrow fields = `,"cat":"wake","name":"go","bp":"e"`
)

// goroutine is a track. Its state is Undetermined while the slot is not in use.
type goroutine struct {
	track track
	entry string // the function that it runs, once a stack has shown it
	named bool   // entry is more than a wrapper
	state exectrace.State
	// external is set in a wait that a timer or the network ends, whichever goroutine is on the thread then.
	external bool
	// idle is set until it does anything.
	idle    bool
	current span
	regions []span // open, the outermost first
	// wake is the arrow to its next run, if it has a label, and waker is the goroutine that it comes from.
	wake  span
	waker track
}

// nameAfter takes the outermost function that does more than call the one that the user gave.
func (g *goroutine) nameAfter(stack summary.Stack) {
	for _, frame := range slices.Backward(stack) {
		g.entry = frame.Function
		isWrapper := frame.Is("sync.(*WaitGroup).Go.", "golang.org/x/sync/errgroup.") ||
			strings.Contains(frame.Function, ".gowrap")
		if g.named = !isWrapper; g.named {
			return
		}
	}
}

// trackOf sets the runtime's and the tracer's goroutines apart, if the first event of one has a stack.
func trackOf(id uint64, stack summary.Stack) track {
	if last := len(stack) - 1; last >= 0 && (stack[last].Is("runtime.", "unique.") || stack[last].Tooling()) {
		return track{runtimeProcess, id}
	}
	return track{goroutinesProcess, id}
}

func (w *Writer) changeState(e *exectrace.Event) {
	g := &w.goroutines[e.G]
	stack := w.tables.Stacks[e.Stack]
	isNew := g.state == exectrace.Undetermined
	if isNew {
		*g = goroutine{track: trackOf(e.GoID, stack), idle: e.Kind == exectrace.GoStatus}
	}
	if !g.named {
		g.nameAfter(stack)
	}
	since := w.now
	if e.Kind == exectrace.GoStatus {
		if !isNew {
			return
		}
		since = 0
	} else {
		g.idle = false
	}
	w.countState(g.state, e.To)
	if e.Kind == exectrace.GoExit {
		w.endGoroutine(g)
		return
	}
	w.endSpan(g.track, &g.current)
	w.followWake(g, e)
	g.state = e.To
	g.current = span{since, w.stateLabel(e)}
	g.external = e.Reason == exectrace.Sleep || e.Reason == exectrace.Network
}

func (w *Writer) stateLabel(e *exectrace.Event) fields {
	switch {
	case e.To == exectrace.Running:
		return running
	case e.Kind == exectrace.GoStop:
		return w.label("runnable, "+e.Reason.String(), e.Stack)
	case e.To == exectrace.Runnable:
		return runnable
	case e.To == exectrace.Syscall:
		return w.label("syscall", e.Stack)
	case e.Reason == exectrace.NoReason:
		return w.label("waiting", e.Stack)
	case e.Reason == exectrace.Runtime && e.Name != exectrace.NoString:
		return w.label(w.tables.Strings[e.Name], e.Stack)
	}
	return w.label(e.Reason.String(), e.Stack)
}

// followWake draws an arrow from a goroutine's creator or waker to its next run. Both ends are written when that
// run starts, so none is left without the other.
func (w *Writer) followWake(g *goroutine, e *exectrace.Event) {
	switch {
	case e.Kind == exectrace.GoCreate && e.By != exectrace.NoSlot:
		g.wake, g.waker = span{w.now, createArrow}, w.goroutines[e.By].track
	case e.Kind == exectrace.GoUnblock && e.By != exectrace.NoSlot && !g.external:
		g.wake, g.waker = span{w.now, wakeArrow}, w.goroutines[e.By].track
	case e.Kind == exectrace.GoStart && g.wake.label != "":
		w.lastID++
		w.json.flow('s', g.waker, g.wake.since, w.lastID, g.wake.label)
		// An end binds to the slice around it, so it goes just inside.
		w.json.flow('f', g.track, w.now+time.Nanosecond, w.lastID, g.wake.label)
		g.wake = span{}
	}
}

// annotate adds an event that happens within a goroutine's state.
func (w *Writer) annotate(g *goroutine, b *exectrace.Batch, e *exectrace.Event) {
	switch e.Kind {
	case exectrace.Label:
		g.current.label = w.label(b.Strings[e.Name], exectrace.NoStack)
	case exectrace.RegionBegin:
		w.beginRegion(g, w.label(b.Strings[e.Name], exectrace.NoStack))
	case exectrace.RegionEnd:
		w.endRegion(g, b.Strings[e.Name])
	case exectrace.AssistBegin:
		w.beginRegion(g, w.label("GC assist", e.Stack))
	case exectrace.AssistEnd:
		w.endRegion(g, "GC assist")
	case exectrace.Log:
		details := field("category", b.Strings[e.Name]) + field("message", b.Message(e))
		w.json.write('i', g.track, w.now, `,"s":"t","name":"log"`+args(details))
	case exectrace.CPUSample:
		w.json.write('i', g.track, w.now, `,"s":"t"`+w.label("CPU sample", e.Stack))
	default:
		return
	}
	g.idle = false
}

// splitState cuts the slice of g's state at the edge of a region, since the slices of a track have to nest.
// The second part starts a nanosecond late, so that no viewer takes it for the region's parent.
func (w *Writer) splitState(g *goroutine) {
	label := g.current.label
	w.endSpan(g.track, &g.current)
	g.current = span{w.now + time.Nanosecond, label}
}

func (w *Writer) beginRegion(g *goroutine, label fields) {
	w.splitState(g)
	g.regions = append(g.regions, span{w.now, label})
}

// endRegion uses name if the region began before the stream did.
func (w *Writer) endRegion(g *goroutine, name string) {
	w.splitState(g)
	region := span{0, w.label(name, exectrace.NoStack)}
	if last := len(g.regions) - 1; last >= 0 {
		region, g.regions = g.regions[last], g.regions[:last]
	}
	w.endSpan(g.track, &region)
}

// endGoroutine names the track last, when the goroutine's function is most likely to be known.
func (w *Writer) endGoroutine(g *goroutine) {
	w.endSpan(g.track, &g.current)
	for _, region := range slices.Backward(g.regions) {
		w.endSpan(g.track, &region)
	}
	w.json.nameTrack(g.track, cmp.Or(g.entry, "goroutine")) // viewers add the ID
	*g = goroutine{}
}
