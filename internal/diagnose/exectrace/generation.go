package exectrace

import (
	"errors"
	"io"
)

// span is where the body of a batch lies in the source.
type span struct {
	offset int64
	size   int
	ticks  uint64 // the time that its first event counts from
}

// threadBatches is the batches of events of one thread, in order.
type threadBatches struct {
	thread  uint64
	batches []span
}

// generation lists the batches of one self-contained part of a trace, about a second of it.
type generation struct {
	number    uint64
	size      int64  // in the trace, with the headers
	firstTick uint64 // of any batch

	threads                         []threadBatches // in the order of their first batches
	strings, stacks, samples, clock []span
}

type batchHeader struct {
	generation, thread, ticks uint64
	size, bodySize            int
	// content is the type of the first record, or that of the batch if it is experimental.
	content byte
}

// scanGeneration lists the batches of the generation that follows previous, which is zero at the start.
// It reads only their headers. At a clean end it returns io.EOF.
func scanGeneration(input source, format int, previous uint64) (*generation, error) {
	input.release()
	marked := format >= format126
	g := &generation{}
	threadIndex := map[uint64]int{}
	for {
		start, err := input.peek()
		if err == nil && marked && start[0] == wireEndOfGeneration && g.size > 0 {
			g.size++
			_, err := input.take(1, 0)
			return g, err
		}
		var header batchHeader
		if err == nil {
			header, err = parseBatchHeader(start)
		}
		switch ended := errors.Is(err, io.EOF); {
		case err != nil && (g.size == 0 || !ended && !errors.Is(err, errDamaged)):
			return nil, err
		case g.size > 0 && !marked && header.generation != g.number:
			// With no mark, a cut between batches shows only when an event lacks its entry in a table.
			return g, nil
		case err != nil:
			return nil, inputError(err)
		case g.size == 0 && (previous == 0 || header.generation == previous+1):
			g.number = header.generation
		case header.generation != g.number:
			return nil, damaged("generations are out of order")
		}
		offset, err := input.take(header.size, header.bodySize)
		if err != nil {
			return nil, err
		}
		g.add(header, span{offset, header.bodySize, header.ticks}, threadIndex)
	}
}

func (g *generation) add(header batchHeader, body span, threadIndex map[uint64]int) {
	g.size += int64(header.size + header.bodySize)
	if g.firstTick == 0 || header.ticks < g.firstTick {
		g.firstTick = header.ticks
	}
	switch header.content {
	case wireExperimentalBatch:
	case wireStrings:
		g.strings = append(g.strings, body)
	case wireStacks:
		g.stacks = append(g.stacks, body)
	case wireSamples:
		g.samples = append(g.samples, body)
	case wireFrequency, wireSync:
		g.clock = append(g.clock, body)
	default:
		i, ok := threadIndex[header.thread]
		if !ok {
			i = len(g.threads)
			threadIndex[header.thread] = i
			g.threads = append(g.threads, threadBatches{thread: header.thread})
		}
		if body.size > 0 {
			g.threads[i].batches = append(g.threads[i].batches, body)
		}
	}
}

// parseBatchHeader gives the generation even with an error, if the bytes went that far.
func parseBatchHeader(start []byte) (header batchHeader, err error) {
	r := fieldReader{data: start}
	if start[0] == wireExperimentalBatch {
		header.content = wireExperimentalBatch
		r.skip(2)
	} else {
		r.expect(wireBatch)
	}
	header.generation = r.uvarint()
	header.thread = r.uvarint()
	header.ticks = r.uvarint()
	bodySize := r.uvarint()
	if r.bad || header.generation == 0 || bodySize > maxBatchSize {
		return header, damaged("a batch has a bad header")
	}
	header.size, header.bodySize = len(start)-len(r.data), int(bodySize)
	if header.content == 0 && bodySize > 0 && r.more() {
		header.content = r.data[0]
	}
	return header, nil
}
