package aggregate

import (
	"strings"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
)

// workerMode says how a goroutine's current run serves the GC.
type workerMode uint8

const (
	noWorker workerMode = iota
	busyWorker
	idleWorker // on a P that had nothing else to do, and so costing the program nothing
)

// gcState is what is remembered from one of the GC's events to the next.
type gcState struct {
	heap     uint64
	triggers sampleTable
}

func (a *Aggregator) labelWorker(g *goroutine, label string) {
	if g == nil || g.state != exectrace.Running || g.worker != noWorker || !strings.HasPrefix(label, "GC") {
		return
	}
	g.worker = busyWorker
	if strings.Contains(label, "idle") {
		g.worker = idleWorker
		a.running--
	}
}

// recordGC handles the events that are about the GC, and ignores the rest. The text of e.Name is in name.
func (a *Aggregator) recordGC(e *exectrace.Event, name string) {
	switch e.Kind {
	case exectrace.Label:
		a.labelWorker(a.goroutines[e.G], name)
	case exectrace.HeapAlloc:
		a.growHeap(e.Value)
	case exectrace.GCBegin:
		a.run.GC.Cycles++
		a.gc.triggers.add(a.groupOf(e.G), a.stacks[e.Stack], a.now)
		a.timeline.gauges[markingLevel].set(true, a.now)
	case exectrace.GCEnd:
		a.timeline.gauges[markingLevel].set(false, a.now)
	case exectrace.AssistBegin:
		a.gc.triggers.add(a.groupOf(e.G), a.stacks[e.Stack], a.now)
		a.setAssisting(a.goroutines[e.G], true)
	case exectrace.AssistEnd:
		a.setAssisting(a.goroutines[e.G], false)
	case exectrace.SweepBegin:
		a.proc(e.P).sweepSince = a.now
	case exectrace.SweepEnd:
		a.run.GC.Working += a.endRange(&a.proc(e.P).sweepSince)
	}
}

func (a *Aggregator) setAssisting(g *goroutine, assisting bool) {
	if g != nil && g.state == exectrace.Running {
		a.endRunning(g)
		g.assisting = assisting
	}
}

// endRange closes a range and returns its length, or zero if its start was not seen.
func (a *Aggregator) endRange(since *time.Duration) time.Duration {
	start := *since
	*since = 0
	if start == 0 {
		return 0
	}
	return a.now - start
}

func (a *Aggregator) growHeap(size uint64) {
	if last := a.gc.heap; last != 0 && size > last {
		a.run.GC.Allocated += size - last
	}
	a.gc.heap = size
}
