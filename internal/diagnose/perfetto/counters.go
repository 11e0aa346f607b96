package perfetto

import (
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
)

type counterKind uint8

const (
	runningCounter counterKind = iota
	runnableCounter
	procsCounter
	heapCounter
	heapGoalCounter
	counterCount
)

var counterNames = [counterCount]struct{ name, unit string }{
	runningCounter:  {"running", "goroutines"},
	runnableCounter: {"runnable", "goroutines"},
	procsCounter:    {"GOMAXPROCS", "Ps"},
	heapCounter:     {"heap", "bytes"},
	heapGoalCounter: {"heap goal", "bytes"},
}

// counterStep is the resolution of counters: of the changes within one step, only the last is written.
const counterStep = 100 * time.Microsecond

type counter struct {
	value     int64
	changedAt time.Duration
	pending   bool
}

func (w *Writer) setCounter(kind counterKind, value int64) {
	c := &w.counters[kind]
	if w.now/counterStep != c.changedAt/counterStep {
		w.flushCounter(kind)
	}
	*c = counter{value: value, changedAt: w.now, pending: true}
}

func (w *Writer) flushCounter(kind counterKind) {
	if c, names := &w.counters[kind], counterNames[kind]; c.pending {
		rest := w.label(names.name, exectrace.NoStack) + args(number(names.unit, uint64(c.value)))
		w.json.write('C', track{process: runtimeProcess}, c.changedAt, rest)
		c.pending = false
	}
}

// countState counts a goroutine out of one state and into another.
func (w *Writer) countState(from, to exectrace.State) {
	w.addToCount(from, -1)
	w.addToCount(to, 1)
}

func (w *Writer) addToCount(state exectrace.State, change int64) {
	switch state {
	case exectrace.Running:
		w.setCounter(runningCounter, w.counters[runningCounter].value+change)
	case exectrace.Runnable:
		w.setCounter(runnableCounter, w.counters[runnableCounter].value+change)
	}
}
