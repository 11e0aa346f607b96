// Package perfetto writes the events of a trace as a timeline in the Trace Event JSON format, which
// ui.perfetto.dev opens.
package perfetto

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// MaxBytes is about the most that a browser opens with ease.
const MaxBytes = 200e6

// Options say how to write a timeline.
type Options struct {
	// Start is the time in the whole trace of the stream's zero.
	Start time.Duration
	// Blame returns the index of the frame that stands for a stack, which is not empty.
	Blame func(summary.Stack) int
	// Limit is the size in bytes past which idle goroutines are left out. At a quarter more the timeline ends, since
	// the stream was cut to fit by an estimate.
	Limit int64
}

// Result says what a timeline holds.
type Result struct {
	Bytes int64
	// End is the stream's time at which it ends, which is early if Full is set.
	End  time.Duration
	Full bool
	// IdleLeftOut counts the goroutines that did nothing all along, and for which there was no room.
	IdleLeftOut int
}

// Writer is a consumer of the stream. It keeps only what is still open.
type Writer struct {
	options Options
	json    encoder
	tables  exectrace.Tables
	now     time.Duration
	full    bool

	goroutines []goroutine       // by Slot
	tasks      map[uint64]fields // the label of each open one
	gc, pause  span
	counters   [counterCount]counter
	labels     map[labelKey]fields
	lastID     uint64
}

// span is a slice that has begun, if it has a label.
type span struct {
	since time.Duration
	label fields
}

var (
	gcTrack    = track{runtimeProcess, 1<<30 + 1}
	pauseTrack = track{runtimeProcess, 1<<30 + 2}
)

// NewWriter starts a timeline.
func NewWriter(out io.Writer, options Options) *Writer {
	w := &Writer{
		options: options,
		json:    encoder{out: bufio.NewWriterSize(out, 1<<18), offset: options.Start},
		tasks:   map[uint64]fields{},
		labels:  map[labelKey]fields{},
	}
	w.json.nameProcess(runtimeProcess, "Runtime")
	w.json.nameProcess(requestsProcess, "Requests")
	w.json.nameProcess(tasksProcess, "Tasks")
	w.json.nameProcess(goroutinesProcess, "Goroutines")
	w.json.nameTrack(gcTrack, "GC")
	w.json.nameTrack(pauseTrack, "Stop the world")
	return w
}

// Consume adds a batch of events.
func (w *Writer) Consume(b *exectrace.Batch) {
	w.tables = b.Tables
	w.goroutines = append(w.goroutines, make([]goroutine, b.Slots-len(w.goroutines))...)
	for i := range b.Events {
		e := &b.Events[i]
		if w.full = w.json.size >= w.options.Limit+w.options.Limit/4; w.full {
			return
		}
		w.now = e.Time
		switch {
		case e.Kind <= exectrace.GoStatus:
			w.changeState(e)
		case !w.addGlobal(b, e) && e.G != exectrace.NoSlot:
			w.annotate(&w.goroutines[e.G], b, e)
		}
	}
}

// addGlobal adds an event that is on no goroutine's track, and reports whether e is one.
func (w *Writer) addGlobal(b *exectrace.Batch, e *exectrace.Event) bool {
	switch e.Kind {
	case exectrace.GOMAXPROCS:
		w.setCounter(procsCounter, int64(e.Value))
	case exectrace.HeapAlloc:
		w.setCounter(heapCounter, int64(e.Value))
	case exectrace.HeapGoal:
		w.setCounter(heapGoalCounter, int64(e.Value))
	case exectrace.GCBegin:
		w.gc = span{w.now, w.label("GC cycle", e.Stack)}
	case exectrace.GCActive:
		if w.gc.label == "" {
			w.gc = span{0, named("GC cycle")}
		}
	case exectrace.GCEnd:
		w.endSpan(gcTrack, &w.gc)
	case exectrace.StopTheWorldBegin:
		w.pause = span{w.now, w.label(b.Strings[e.Name], e.Stack)}
	case exectrace.StopTheWorldEnd:
		w.endSpan(pauseTrack, &w.pause)
	case exectrace.TaskBegin:
		details := number("task", e.Value) + number("parent", b.Parent(e)) + number("goroutine", e.GoID)
		w.tasks[e.Value] = w.label(b.Strings[e.Name], exectrace.NoStack)
		w.json.async('b', tasksProcess, w.now, e.Value, taskFields+w.tasks[e.Value]+args(details))
	case exectrace.TaskEnd:
		w.endTask(e.Value)
	default:
		return false
	}
	return true
}

const taskFields fields = `,"cat":"task"`

func (w *Writer) endTask(id uint64) {
	if label, ok := w.tasks[id]; ok {
		w.json.async('e', tasksProcess, w.now, id, taskFields+label)
		delete(w.tasks, id)
	}
}

func (w *Writer) endSpan(on track, s *span) {
	if s.label != "" {
		w.json.slice(on, s.since, w.now, s.label)
		*s = span{}
	}
}

// AddRequest adds a slice for a request that a goroutine served. Call it after the last batch.
func (w *Writer) AddRequest(name string, start, end time.Duration, goID uint64) {
	if end > w.now {
		return
	}
	w.lastID++
	label := `,"cat":"request"` + w.label(name, exectrace.NoStack)
	w.json.async('b', requestsProcess, start, w.lastID, label+args(number("goroutine", goID)))
	w.json.async('e', requestsProcess, end, w.lastID, label)
}

// Close ends all that is open, and completes the JSON.
func (w *Writer) Close() (Result, error) {
	result := Result{End: w.now, Full: w.full}
	w.endSpan(gcTrack, &w.gc)
	w.endSpan(pauseTrack, &w.pause)
	for _, id := range slices.Sorted(maps.Keys(w.tasks)) {
		w.endTask(id)
	}
	for kind := range counterCount {
		w.flushCounter(kind)
	}
	for i := range w.goroutines {
		switch g := &w.goroutines[i]; {
		case g.state == exectrace.Undetermined:
		case g.idle && w.json.size >= w.options.Limit:
			result.IdleLeftOut++
		default:
			w.endGoroutine(g)
		}
	}
	result.Bytes = w.json.size
	return result, w.json.close()
}

type labelKey struct {
	what  string
	stack exectrace.StackID
}

// label names a slice by what it is and, if there is a stack, by its line.
func (w *Writer) label(what string, id exectrace.StackID) fields {
	key := labelKey{what, id}
	label, ok := w.labels[key]
	if ok {
		return label
	}
	if id == exectrace.NoStack {
		label = named(what)
	} else {
		stack := w.tables.Stacks[id]
		frame := stack[w.options.Blame(stack)]
		label = named(fmt.Sprintf("%s %s:%d", what, path.Base(frame.File), frame.Line)) + args(field("in", frame.Function))
	}
	w.labels[key] = label
	return label
}
