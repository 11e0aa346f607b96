package ledger

import (
	"strings"
	"time"

	"golang.org/x/exp/trace"
)

// workerMode says how a goroutine's current run serves the collector.
type workerMode uint8

const (
	noWorker workerMode = iota
	busyWorker
	idleWorker // on a P that had nothing else to do, and so costing the program nothing
)

// The trace's names for the collector's ranges.
const (
	markRange   = "GC concurrent mark phase"
	assistRange = "GC mark assist"
	sweepRange  = "GC incremental sweep"
	pausePrefix = "stop-the-world (GC"
)

// collector holds the open ranges. A start of zero means that the range began before the trace.
type collector struct {
	markSince, pauseSince time.Duration
	heap                  uint64
	triggers              sampleTable
}

func (b *book) labelWorker(label trace.Label) {
	if label.Resource.Kind != trace.ResourceGoroutine || !strings.HasPrefix(label.Label, "GC") {
		return
	}
	g := b.goroutines[label.Resource.Goroutine()]
	if g == nil || g.state != trace.GoRunning || g.worker != noWorker {
		return
	}
	g.worker = busyWorker
	if strings.Contains(label.Label, "idle") {
		g.worker = idleWorker
		b.running--
	}
}

func (b *book) beginRange(event *trace.Event) {
	switch name := event.Range().Name; {
	case name == markRange:
		b.run.GC.Cycles++
		b.collector.markSince = b.now
		b.collector.triggers.add(b.groupOf(event.Goroutine()), b.stacks.intern(event.Stack()))
	case name == assistRange:
		if g := b.goroutines[event.Goroutine()]; g != nil {
			g.assistSince, g.assistFrom = b.now, g.running+b.now-g.since
			b.collector.triggers.add(g.group, b.stacks.intern(event.Stack()))
		}
	case name == sweepRange:
		b.proc(event.Proc()).sweepSince = b.now
	case strings.HasPrefix(name, pausePrefix):
		b.collector.pauseSince = b.now
	}
}

func (b *book) endRange(event *trace.Event) {
	switch name := event.Range().Name; {
	case name == markRange:
		b.run.GC.Marking += b.finish(&b.collector.markSince)
	case name == assistRange:
		if g := b.goroutines[event.Goroutine()]; g != nil && g.group != nil && g.assistSince != 0 {
			g.group.Assists.Add(b.finish(&g.assistSince))
			b.run.GC.Working += g.running + b.now - g.since - g.assistFrom
		}
	case name == sweepRange:
		b.run.GC.Working += b.finish(&b.proc(event.Proc()).sweepSince)
	case strings.HasPrefix(name, pausePrefix):
		b.run.GC.Paused += b.finish(&b.collector.pauseSince)
	}
}

// finish closes a range and returns its length, or zero if its start was not seen.
func (b *book) finish(since *time.Duration) time.Duration {
	start := *since
	*since = 0
	if start == 0 {
		return 0
	}
	return b.now - start
}

func (b *book) growHeap(size uint64) {
	if last := b.collector.heap; last != 0 && size > last {
		b.run.GC.Allocated += size - last
	}
	b.collector.heap = size
}
