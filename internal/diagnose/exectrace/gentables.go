package exectrace

import (
	"cmp"
	"math"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

const (
	// A table's IDs have gaps where threads raced to insert. They may exceed its size in bytes by this much.
	maxIDGap = 1 << 12
	// missingStack fills those gaps.
	missingStack = StackID(math.MaxUint32)
	// maxTime keeps sums of times from overflowing.
	maxTime = 1 << 62
)

// genTables translates one generation's own IDs and ticks into the stream's.
// Its look-ups return a zero value for a bad ID, and leave the cause in err.
type genTables struct {
	input    source
	interner *Interner
	err      error

	nanosPerTick float64
	stacks       []StackID
	strings      []stringEntry
	samples      []sample // in order of time

	// Each trace.Log has a string of its own, so texts stay in the source but for a few batches of them.
	stringBatches []span
	cachedBatches [16]cachedBatch
	buffer        [maxBatchSize]byte
}

type stringEntry struct {
	batch       uint32
	start, size uint16
	// These are valid once interned is set.
	name        StringID
	stop, block Reason

	present, interned bool
}

type cachedBatch struct {
	index uint32
	text  string
}

type sample struct {
	time   int64
	goID   uint64
	stack  StackID
	thread Thread
	p      Proc
}

func (t *genTables) load(g *generation) error {
	t.nanosPerTick = 0
	t.stacks = append(t.stacks[:0], NoStack)
	t.strings = append(t.strings[:0], stringEntry{present: true})
	t.samples = t.samples[:0]
	t.stringBatches = g.strings
	clear(t.cachedBatches[:])

	t.readBatches(g.clock, func(_ int, r *fieldReader) { t.readClock(r) })
	if t.nanosPerTick == 0 {
		t.fail(damaged("a generation has no frequency"))
	}
	maxString, maxStack := maxID(g.strings), maxID(g.stacks)
	t.readBatches(g.strings, func(batch int, r *fieldReader) { t.readStrings(r, batch, maxString) })
	frames := map[uint64]frameID{}
	t.readBatches(g.stacks, func(_ int, r *fieldReader) { t.readStacks(r, frames, maxStack) })
	t.readBatches(g.samples, func(_ int, r *fieldReader) { t.readSamples(r) })
	slices.SortFunc(t.samples, func(a, b sample) int { return cmp.Compare(a.time, b.time) })
	return t.err
}

func maxID(batches []span) uint64 {
	total := maxIDGap
	for _, batch := range batches {
		total += batch.size
	}
	return uint64(total)
}

func (t *genTables) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

func (t *genTables) readBatches(batches []span, read func(index int, r *fieldReader)) {
	for i, batch := range batches {
		r := fieldReader{data: t.buffer[:batch.size]}
		if t.fail(readAt(t.input, r.data, batch.offset)); t.err != nil {
			return
		}
		if read(i, &r); r.bad {
			t.fail(damaged("a table has a bad entry"))
		}
	}
}

func (t *genTables) readClock(r *fieldReader) {
	if r.data[0] == wireSync {
		r.skip(1)
	}
	for r.more() {
		if r.data[0] == wireClockSnapshot {
			r.skip(1)
			for range 4 {
				r.uvarint()
			}
			continue
		}
		r.expect(wireFrequency)
		if perSecond := r.uvarint(); perSecond > 0 {
			t.nanosPerTick = 1 / (float64(perSecond) / 1e9)
		}
	}
}

func (t *genTables) readStrings(r *fieldReader, batch int, maxID uint64) {
	batchSize := len(r.data)
	for r.expect(wireStrings); r.more(); {
		r.expect(wireString)
		id, size := r.uvarint(), r.uvarint()
		start := batchSize - len(r.data)
		if r.skip(size); r.bad || id == 0 || id > maxID {
			r.bad = true
			return
		}
		for uint64(len(t.strings)) <= id {
			t.strings = append(t.strings, stringEntry{})
		}
		t.strings[id] = stringEntry{batch: uint32(batch), start: uint16(start), size: uint16(size), present: true}
	}
}

// readStacks interns each stack at once, so that a generation costs only four bytes for each.
func (t *genTables) readStacks(r *fieldReader, framesByPC map[uint64]frameID, maxID uint64) {
	var frames []frameID
	for r.expect(wireStacks); r.more(); {
		r.expect(wireStack)
		id, depth := r.uvarint(), r.uvarint()
		for frames = frames[:0]; uint64(len(frames)) < depth && !r.bad; {
			pc, function, file, line := r.uvarint(), r.uvarint(), r.uvarint(), r.uvarint()
			frame, ok := framesByPC[pc]
			if !ok {
				frame = t.interner.frame(summary.Frame{Function: t.text(function), File: t.text(file), Line: int(line)})
				framesByPC[pc] = frame
			}
			frames = append(frames, frame)
		}
		if r.bad || id == 0 || id > maxID {
			r.bad = true
			return
		}
		for uint64(len(t.stacks)) <= id {
			t.stacks = append(t.stacks, missingStack)
		}
		t.stacks[id] = t.interner.stack(frames)
	}
}

func (t *genTables) readSamples(r *fieldReader) {
	for r.expect(wireSamples); r.more(); {
		r.expect(wireSample)
		time, thread, p, goID, stack := t.nanos(r.uvarint()), r.uvarint(), int64(r.uvarint()), r.uvarint(), r.uvarint()
		if p < int64(NoProc) || p >= maxProcs || uint64(time) > maxTime {
			r.bad = true
		}
		t.samples = append(t.samples, sample{time, goID, t.stack(stack), Thread(thread), Proc(p)})
	}
}

// nanos truncates each amount on its own, as x/exp/trace does.
func (t *genTables) nanos(ticks uint64) int64 { return int64(float64(ticks) * t.nanosPerTick) }

var (
	errNoStack  = damaged("an event's stack is not in the table")
	errNoString = damaged("a string is not in the table")
)

func (t *genTables) stack(id uint64) StackID {
	if id < uint64(len(t.stacks)) && t.stacks[id] != missingStack {
		return t.stacks[id]
	}
	t.fail(errNoStack)
	return NoStack
}

func (t *genTables) text(id uint64) string {
	if id >= uint64(len(t.strings)) || !t.strings[id].present {
		t.fail(errNoString)
		return ""
	}
	entry := &t.strings[id]
	if entry.size == 0 {
		return ""
	}
	cached := &t.cachedBatches[int(entry.batch)%len(t.cachedBatches)]
	if cached.text == "" || cached.index != entry.batch {
		batch := t.stringBatches[entry.batch]
		data := make([]byte, batch.size)
		t.fail(readAt(t.input, data, batch.offset))
		*cached = cachedBatch{entry.batch, string(data)}
	}
	return cached.text[entry.start:][:entry.size]
}

// name returns the entry of a string that is one of few, with its ID and its meaning as a reason.
func (t *genTables) name(id uint64) *stringEntry {
	if id < uint64(len(t.strings)) && t.strings[id].interned {
		return &t.strings[id]
	}
	return t.intern(id)
}

func (t *genTables) intern(id uint64) *stringEntry {
	text := t.text(id)
	if t.err != nil {
		return &stringEntry{}
	}
	entry := &t.strings[id]
	entry.name = t.interner.String(text)
	entry.stop, entry.block = stopReason(text), blockReason(text)
	entry.interned = true
	return entry
}
