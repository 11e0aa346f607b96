package exectrace

import (
	"errors"
	"io"
	"math"
	"time"
)

const maxProcs = math.MaxInt16

// decoder merges the threads of each generation into one order.
//
// Threads' clocks may disagree, so time alone is not enough. An event waits until the sequence number of its
// goroutine, its P or the GC says that it is next. Go's internal/trace/order.go is the only statement of those
// rules. The decoder checks what ordering and its consumers depend on, and not the nesting of ranges or regions.
type decoder struct {
	genTables
	out *output

	goroutines goroutineTable
	procs      []proc
	threads    map[uint64]*thread
	frontier   frontier
	gc         gcState
	// stopReasons has the reason of each goroutine that has stopped the world, since the end gives none.
	stopReasons map[Slot]StringID

	generations uint64 // so far, with the current one
	// seqBase is added to the sequence numbers of goroutines and Ps, which start again in each generation.
	seqBase uint64
	// origin is the time of the first generation, and last that of the last event.
	origin, last int64
}

type thread struct {
	cursor
	id uint64
	g  Slot
	p  Proc
}

type proc struct {
	seq   uint64
	state procState
}

func decodeGenerations(input source, format int, out *output) error {
	defer input.close()
	d := &decoder{
		genTables:   genTables{input: input, interner: out.Interner},
		out:         out,
		goroutines:  newGoroutineTable(),
		threads:     map[uint64]*thread{},
		stopReasons: map[Slot]StringID{},
	}
	for previous, done := uint64(0), int64(headerSize); ; {
		g, err := scanGeneration(input, format, previous)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := d.decode(g); err != nil {
			return err
		}
		previous = g.number
		done += g.size
		out.whole, out.decoded = done, done
	}
}

func (d *decoder) decode(g *generation) error {
	if err := d.load(g); err != nil {
		return err
	}
	start := d.nanos(g.firstTick)
	if uint64(start) >= maxTime {
		return errBadEvent
	}
	d.tick(start)
	if d.generations++; d.generations == 1 {
		d.origin = d.last
	}
	d.seqBase = d.generations << 40
	for _, batches := range g.threads {
		t := d.thread(batches.thread)
		if t.batches = batches.batches; d.advance(&t.cursor) {
			d.frontier.push(t)
		}
	}
	d.merge()
	// Only threads with a goroutine or a P have anything to remember.
	for id, t := range d.threads {
		if t.cursor = (cursor{}); t.g == NoSlot && t.p == NoProc {
			delete(d.threads, id)
		}
	}
	return d.err
}

func (d *decoder) thread(id uint64) *thread {
	t := d.threads[id]
	if t == nil {
		t = &thread{id: id, p: NoProc}
		d.threads[id] = t
	}
	return t
}

// merge emits all events of the generation, unless it sets d.err.
func (d *decoder) merge() {
	samples := d.samples
	for d.err == nil {
		if d.out.batchIsFull() {
			d.fail(d.out.flush())
			continue
		}
		if len(samples) > 0 && (len(d.frontier) == 0 || samples[0].time < d.frontier[0].time) {
			d.emitSample(&samples[0])
			samples = samples[1:]
			continue
		}
		if len(d.frontier) == 0 {
			return
		}
		t := d.frontier[0].thread
		switch {
		case !d.apply(t):
			d.applyLater()
		case d.advance(&t.cursor):
			d.frontier[0].time = t.time
			d.frontier.down(0)
		default:
			d.frontier.remove(0)
		}
	}
}

// applyLater applies the earliest event that can go ahead, when the very earliest has to wait.
func (d *decoder) applyLater() {
	d.frontier.sort()
	for i := 1; i < len(d.frontier) && d.err == nil; i++ {
		t := d.frontier[i].thread
		if !d.apply(t) {
			continue
		}
		if d.advance(&t.cursor) {
			d.frontier.fix(i)
		} else {
			d.frontier.remove(i)
		}
		return
	}
	d.fail(damaged("every thread waits for an event that is missing"))
}

// tick moves the clock to a time, and by at least a nanosecond, as x/exp/trace does.
func (d *decoder) tick(to int64) time.Duration {
	d.last = max(to, d.last+1)
	return time.Duration(d.last - d.origin)
}

// emit adds an event about goroutine g on t, for the caller to complete.
func (d *decoder) emit(t *thread, kind Kind, g Slot) *Event {
	n := len(d.out.events)
	d.out.events = d.out.events[:n+1]
	e := &d.out.events[n]
	*e = Event{}
	e.Time = d.tick(t.time)
	e.G, e.GoID = g, d.goroutines.slots[g].id
	e.Thread, e.P = Thread(t.id), t.p
	e.Kind = kind
	return e
}

func (d *decoder) emitSample(s *sample) {
	d.out.events = append(d.out.events, Event{
		Kind: CPUSample, Time: d.tick(s.time), G: d.goroutines.find(s.goID), GoID: s.goID,
		Stack: s.stack, Thread: s.thread, P: s.p,
	})
}

var errImpossible = damaged("an event contradicts those before it")

// require fails the decoding unless the condition holds, and returns it.
func (d *decoder) require(condition bool) bool {
	if !condition {
		d.fail(errImpossible)
	}
	return condition
}

// apply emits t's next event and makes its changes. It returns false if the event has to wait for another thread's,
// or is impossible, which sets d.err.
func (d *decoder) apply(t *thread) bool {
	switch t.wireType {
	case wireGoStart:
		return d.goStart(t)
	case wireGoUnblock:
		return d.goUnblock(t)
	case wireGoBlock:
		return d.goBlock(t)
	case wireGoStop:
		return d.goStop(t)
	case wireGoCreate:
		return d.goCreate(t, Runnable)
	case wireGoCreateBlocked:
		return d.goCreate(t, Waiting)
	case wireGoDestroy:
		return d.goDestroy(t)
	case wireGoSwitch, wireGoSwitchDestroy:
		return d.goSwitch(t)
	case wireGoStatus, wireGoStatusStack:
		return d.goStatus(t)
	case wireSyscallBegin:
		return d.syscallBegin(t)
	case wireSyscallEnd:
		return d.syscallEnd(t)
	case wireSyscallEndBlocked:
		return d.syscallEndBlocked(t)
	case wireGoCreateSyscall:
		return d.callbackBegin(t)
	case wireGoDestroySyscall:
		return d.callbackEnd(t)
	case wireProcStart:
		return d.procStart(t)
	case wireProcStop:
		return d.procStop(t)
	case wireProcSteal:
		return d.procSteal(t)
	case wireProcStatus:
		return d.procStatus(t)
	case wireGCBegin, wireGCActive, wireGCEnd:
		return d.gcPhase(t)
	}
	return d.annotate(t)
}
