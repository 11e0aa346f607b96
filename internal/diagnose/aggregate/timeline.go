package aggregate

import (
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

const (
	// About one slot for each pixel of a chart. When they run out, pairs are joined.
	maxSlots = 1000
	// Doubling this gives whole milliseconds.
	finestSlot = time.Millisecond / 16
)

// level is a state that the timeline counts the occupants of.
type level uint8

const (
	uncounted level = iota
	runnableLevel
	blockedLevel
	syscallLevel
	markingLevel
	pausedLevel
	levels
)

// gauge integrates a count over time, with no work while the count stands still.
// Its sums may wrap around; their differences are still right.
type gauge struct {
	count  int64
	offset time.Duration
	// late counts the occupants that were found to have been there from the start.
	late int64
}

func (g *gauge) enter(at time.Duration) { g.count, g.offset = g.count+1, g.offset-at }
func (g *gauge) leave(at time.Duration) { g.count, g.offset = g.count-1, g.offset+at }

// set is for a gauge with one occupant at most.
func (g *gauge) set(occupied bool, at time.Duration) {
	if occupied && g.count == 0 {
		g.enter(at)
	} else if !occupied && g.count > 0 {
		g.leave(at)
	}
}

// reading is the totals from the start of the trace to some time.
type reading struct {
	at, busy time.Duration
	gauges   [levels]gauge
	threads  int
}

type timeline struct {
	gauges   [levels]gauge
	readings []reading // at the end of each slot
	step     time.Duration
	next     time.Duration
}

func levelOf(g *goroutine, state exectrace.State) level {
	switch {
	case state == exectrace.Runnable:
		return runnableLevel
	case g.group != nil && g.group.System:
	case state == exectrace.Waiting:
		return blockedLevel
	case state == exectrace.Syscall:
		return syscallLevel
	}
	return uncounted
}

// move counts g in a new state.
func (t *timeline) move(g *goroutine, to exectrace.State, now time.Duration) {
	if g.level != uncounted {
		t.gauges[g.level].leave(now)
	}
	if g.level = levelOf(g, to); g.level != uncounted {
		t.gauges[g.level].enter(now)
	}
}

// backdate has g, which was just moved, count from the start of the trace.
func (t *timeline) backdate(g *goroutine, now time.Duration) {
	t.gauges[g.level].offset += now
	t.gauges[g.level].late++
}

// passSlots takes a reading at the end of each slot up to a time.
func (a *Aggregator) passSlots(until time.Duration) {
	// A damaged trace can give a time so late that next overflows.
	for t := &a.timeline; t.next <= until && t.next > 0; t.next += t.step {
		a.elapse(t.next)
		if t.readings = append(t.readings, a.reading()); len(t.readings) == maxSlots {
			for i := range maxSlots / 2 {
				t.readings[i] = t.readings[2*i+1]
			}
			t.readings, t.step = t.readings[:maxSlots/2], 2*t.step
		}
	}
}

func (a *Aggregator) reading() reading {
	return reading{a.now, a.run.Busy, a.timeline.gauges, len(a.threads)}
}

func (a *Aggregator) slots() (slots []summary.Slot) {
	last := a.reading()
	total := func(r reading, l level) time.Duration {
		g := r.gauges[l]
		return g.offset + time.Duration(g.count+last.gauges[l].late-g.late)*r.at
	}
	var from reading
	for _, to := range append(a.timeline.readings, last) {
		if to.at > from.at {
			in := func(l level) time.Duration { return total(to, l) - total(from, l) }
			slots = append(slots, summary.Slot{
				Start: from.at, Length: to.at - from.at, Busy: to.busy - from.busy, Threads: to.threads,
				Runnable: in(runnableLevel), Blocked: in(blockedLevel), InSyscall: in(syscallLevel),
				Marking: in(markingLevel), Paused: in(pausedLevel),
			})
			from = to
		}
	}
	return slots
}
