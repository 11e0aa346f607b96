package aggregate

import (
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

// collector holds the open ranges. A start of zero means that the range began before the trace.
type collector struct {
	markSince, pauseSince time.Duration
	heap                  uint64
	triggers              sampleTable
}

func (b *book) labelWorker(id trace.GoID, mode workerMode) {
	g := b.goroutines.get(id)
	if g == nil || g.state != trace.GoRunning || g.worker != noWorker {
		return
	}
	if g.worker = mode; mode == idleWorker {
		b.running--
	}
}

func (b *book) collect(s *step) {
	switch s.kind {
	case markBegins:
		b.run.GC.Cycles++
		b.collector.markSince = b.now
		b.collector.triggers.add(b.groupOf(s.actor), b.stacks[s.stack], b.now)
		b.timeline.gauges[markingLevel].set(true, b.now)
	case markEnds:
		b.run.GC.Marking += b.finish(&b.collector.markSince)
		b.timeline.gauges[markingLevel].set(false, b.now)
	case assistBegins:
		if g := b.goroutines.get(s.actor); g != nil {
			g.assistSince, g.assistFrom = b.now, g.running+b.now-g.since
			b.collector.triggers.add(g.group, b.stacks[s.stack], b.now)
		}
	case assistEnds:
		if g := b.goroutines.get(s.actor); g != nil && g.group != nil && g.assistSince != 0 {
			g.group.Assists.Add(b.finish(&g.assistSince))
			b.run.GC.Working += g.running + b.now - g.since - g.assistFrom
		}
	case sweepBegins:
		b.proc(s.proc).sweepSince = b.now
	case sweepEnds:
		b.run.GC.Working += b.finish(&b.proc(s.proc).sweepSince)
	case pauseBegins:
		b.collector.pauseSince = b.now
		b.timeline.gauges[pausedLevel].set(true, b.now)
	case pauseEnds:
		b.run.GC.Paused += b.finish(&b.collector.pauseSince)
		b.timeline.gauges[pausedLevel].set(false, b.now)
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
