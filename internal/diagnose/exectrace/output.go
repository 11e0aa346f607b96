package exectrace

import (
	"context"
	"errors"
	"time"
)

const (
	// batchEvents keeps the decoder's own buffer in its core's cache.
	batchEvents = 2048
	// batchText ends a batch early, so that long log messages in flight take no more memory than events do.
	batchText = 64 << 10
	// batchSlack is room for the further events that one record of the trace can stand for.
	batchSlack = 4
	// batchesInFlight is several milliseconds of work, so that neither side waits whenever the other is descheduled.
	batchesInFlight = 64
)

// pendingBatch is a batch on its way to the consumers.
type pendingBatch struct {
	Batch
	bytes int64 // of the trace, decoded so far
}

// output is where a decoder writes. It carries batches to the goroutine of the consumers.
type output struct {
	ctx        context.Context
	full, free chan *pendingBatch
	*Interner
	until time.Duration // after which no events are wanted, or zero

	events  []Event
	details []Detail
	text    int // bytes in details
	slots   int
	// decoded counts the bytes that have been decoded, and whole those in complete generations.
	decoded, whole int64
}

func newOutput(ctx context.Context, limits tableLimits, until time.Duration) *output {
	out := &output{
		ctx:      ctx,
		full:     make(chan *pendingBatch, batchesInFlight),
		free:     make(chan *pendingBatch, batchesInFlight),
		Interner: newInterner(limits),
		events:   make([]Event, 0, batchEvents+batchSlack),
		slots:    1,
		until:    until,
	}
	for range batchesInFlight {
		out.free <- &pendingBatch{}
	}
	return out
}

// addDetail returns the value for Event.Detail.
func (o *output) addDetail(detail Detail) uint16 {
	o.details = append(o.details, detail)
	o.text += len(detail.Message)
	return uint16(len(o.details) - 1)
}

func (o *output) batchIsFull() bool { return len(o.events) >= batchEvents || o.text >= batchText }

// errEnough stops a decoder that has passed output.until.
var errEnough = errors.New("no more events are wanted")

// flush hands the events over. It fails only if the read was cancelled, or with errEnough.
func (o *output) flush() error {
	if len(o.events) == 0 {
		return nil
	}
	// The first generation is always finished, since it ends with the statuses of idle goroutines.
	enough := o.until > 0 && o.events[len(o.events)-1].Time > o.until && o.whole > 0
	select {
	case <-o.ctx.Done():
		return context.Cause(o.ctx)
	case batch := <-o.free:
		// The consumers' core has this memory in its cache. Taking it back in one copy, and not event by event,
		// saves a third of the whole reading.
		batch.Events = append(batch.Events[:0], o.events...)
		o.events = o.events[:0]
		batch.Details, o.details = o.details, batch.Details[:0]
		o.text = 0
		batch.Slots = o.slots
		batch.Tables = o.tables
		batch.bytes = o.decoded
		o.full <- batch
	}
	if enough {
		return errEnough
	}
	return nil
}

// deliver gives each batch to the consumer until the decoder is done, and returns the time of the last event.
func (o *output) deliver(consumer Consumer, progress func(int64)) (last time.Duration, err error) {
	for {
		select {
		case <-o.ctx.Done():
			return 0, context.Cause(o.ctx)
		case batch, more := <-o.full:
			if !more {
				return last, nil
			}
			last = batch.Events[len(batch.Events)-1].Time
			consumer.Consume(&batch.Batch)
			if progress != nil {
				progress(batch.bytes)
			}
			o.free <- batch
		}
	}
}

// result describes the stream, once the decoder has returned err.
func (o *output) result(duration time.Duration, err error) (Result, error) {
	if errors.Is(err, errEnough) {
		err = nil
	}
	switch {
	case o.ctx.Err() != nil:
		return Result{}, context.Cause(o.ctx)
	case err != nil && !errors.Is(err, errDamaged):
		return Result{}, err
	case o.whole == 0 || o.slots == 1:
		return Result{}, ErrEmpty
	}
	return Result{
		Tables:          o.tables,
		Duration:        duration,
		Cut:             err != nil,
		Bytes:           o.whole,
		ShortenedStacks: o.shortenedStacks,
		DroppedNames:    o.droppedNames,
	}, nil
}
