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

// gcState holds the open ranges. A start of zero means that the range began before the trace.
type gcState struct {
	markSince, pauseSince time.Duration
	heap                  uint64
	triggers              sampleTable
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
		a.gc.markSince = a.now
		a.gc.triggers.add(a.groupOf(e.G), a.stacks[e.Stack], a.now)
		a.timeline.gauges[markingLevel].set(true, a.now)
	case exectrace.GCEnd:
		a.run.GC.Marking += a.endRange(&a.gc.markSince)
		a.timeline.gauges[markingLevel].set(false, a.now)
	case exectrace.AssistBegin:
		if g := a.goroutines[e.G]; g != nil {
			g.assistSince, g.assistFrom = a.now, g.running+a.now-g.since
			a.gc.triggers.add(g.group, a.stacks[e.Stack], a.now)
		}
	case exectrace.AssistEnd:
		if g := a.goroutines[e.G]; g != nil && g.group != nil && g.assistSince != 0 {
			g.group.Assists.Add(a.endRange(&g.assistSince))
			a.run.GC.Working += g.running + a.now - g.since - g.assistFrom
		}
	case exectrace.SweepBegin:
		a.proc(e.P).sweepSince = a.now
	case exectrace.SweepEnd:
		a.run.GC.Working += a.endRange(&a.proc(e.P).sweepSince)
	case exectrace.StopTheWorldBegin:
		if strings.HasPrefix(name, "GC") {
			a.gc.pauseSince = a.now
			a.timeline.gauges[pausedLevel].set(true, a.now)
		}
	case exectrace.StopTheWorldEnd:
		a.run.GC.Paused += a.endRange(&a.gc.pauseSince)
		a.timeline.gauges[pausedLevel].set(false, a.now)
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
