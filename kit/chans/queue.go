package chans

import (
	"context"
	"sync"
)

// A Queue is a bounded channel whose receivers take all that is waiting at
// once. Senders still send one item at a time. Batches form by themselves while
// the receiver is busy, and no item ever waits for a batch to fill.
//
// Items come out in the order they went in. Any number of goroutines may send
// and receive, but those that wait are not served strictly in turn.
//
// A Queue can't be a case of a select. It gains nothing when the sender waits
// for an answer to each item, or when an item's work takes over a microsecond.
type Queue[T any] struct {
	mu     sync.Mutex
	ring   []T
	head   int // where the oldest item is
	tail   int // where the next one goes
	count  int
	closed bool
	// While tail is below this, a Send has room, does not reach the ring's end
	// and has nobody to wake.
	quickUntil int

	senders, receivers waiters
}

// NewQueue returns a queue that holds up to capacity items. A few hundred make
// the cost of switching goroutines small. It panics if capacity is less than 1.
func NewQueue[T any](capacity int) *Queue[T] {
	if capacity < 1 {
		panic("chans: a queue's capacity must be at least 1")
	}
	return &Queue[T]{ring: make([]T, capacity), senders: newWaiters(), receivers: newWaiters()}
}

// Send adds an item, and waits while the queue is full. It fails with
// [ErrClosed] once the queue is closed, and with ctx.Err() when ctx has ended.
// The item is in the queue if and only if Send returns nil.
//
// An item costs no allocation. To keep it cheap, Send
// looks at ctx only when the queue is empty or full, and once in every capacity
// items. So as with a select, a Send that has room may succeed after ctx ends.
func (q *Queue[T]) Send(ctx context.Context, item T) error {
	q.mu.Lock()
	if q.tail >= q.quickUntil {
		return q.sendSlowly(ctx, item)
	}
	q.ring[q.tail] = item
	q.tail++
	q.count++
	q.mu.Unlock()
	return nil
}

// sendSlowly is called with the lock held, and releases it.
func (q *Queue[T]) sendSlowly(ctx context.Context, item T) error {
	defer q.unlockAndWake()
	if err := q.awaitRoom(ctx); err != nil {
		return err
	}
	q.ring[q.tail] = item
	q.tail = (q.tail + 1) % len(q.ring)
	q.count++
	return nil
}

func (q *Queue[T]) awaitRoom(ctx context.Context) error {
	for !q.closed {
		if err := ctx.Err(); err != nil {
			return err
		}
		if q.count < len(q.ring) {
			return nil
		}
		q.senders.wait(ctx, &q.mu)
	}
	return ErrClosed
}

// Receive waits for an item, then moves as many as are waiting and fit into
// batch, and returns their number. It fails with [ErrClosed] once the queue is
// closed and empty, and with ctx.Err() once ctx has ended, even if items are
// waiting. A failure takes no item.
//
// A batch as long as the queue's capacity is fastest. Receive allocates
// nothing. It panics if batch has no length, since it could never take an item.
func (q *Queue[T]) Receive(ctx context.Context, batch []T) (int, error) {
	if len(batch) == 0 {
		panic("chans: Receive needs a batch with a length of at least 1")
	}
	q.mu.Lock()
	defer q.unlockAndWake()
	if err := q.awaitItems(ctx); err != nil {
		return 0, err
	}
	n := min(len(batch), q.count)
	older := q.ring[q.head:min(q.head+n, len(q.ring))]
	newer := q.ring[:n-len(older)]
	copy(batch, older)
	copy(batch[len(older):], newer)
	clear(older) // or the ring would keep what they point to alive
	clear(newer)
	q.head = (q.head + n) % len(q.ring)
	q.count -= n
	return n, nil
}

func (q *Queue[T]) awaitItems(ctx context.Context) error {
	for ctx.Err() == nil {
		if q.count > 0 {
			return nil
		}
		if q.closed {
			return ErrClosed
		}
		q.receivers.wait(ctx, &q.mu)
	}
	return ctx.Err()
}

// Close ends the stream. Sends fail from now on, those that wait included, and
// what the queue holds can still be received. Anyone may call it, at any time
// and more than once.
func (q *Queue[T]) Close() {
	q.mu.Lock()
	defer q.unlockAndWake()
	q.closed = true
}

// unlockAndWake wakes one goroutine on each side that can now go on. That one
// comes here in its turn, and wakes the next.
func (q *Queue[T]) unlockAndWake() {
	q.quickUntil = 0
	if q.count > 0 && !q.closed {
		q.quickUntil = min(q.tail+len(q.ring)-q.count, len(q.ring)-1)
	}
	if q.count > 0 || q.closed {
		q.receivers.wake()
	}
	if q.count < len(q.ring) || q.closed {
		q.senders.wake()
	}
	q.mu.Unlock()
}
