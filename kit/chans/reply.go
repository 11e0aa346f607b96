package chans

import (
	"context"
	"sync"
	"time"
)

// A ReplyPool reuses the channels that carry the answers to requests, and their
// timers. With a [sync.Pool] of plain channels, an answer that comes after its
// caller gave up is read by the channel's next user. Here it is refused.
//
// The zero value is ready, and safe for concurrent use. It must not be copied.
//
// Once the pool is warm a request allocates nothing. At modest request rates
// make(chan T, 1) is as good.
type ReplyPool[T any] struct{ slots sync.Pool }

// Get returns the Reply for one request. One that is never waited for is
// simply garbage.
func (p *ReplyPool[T]) Get() Reply[T] {
	s, ok := p.slots.Get().(*slot[T])
	if !ok {
		s = &slot[T]{pool: p, answer: make(chan T, 1)}
	}
	return Reply[T]{slot: s, turn: s.turn}
}

// A Reply carries one answer. Put a copy in the request: the server calls Send
// on that, and the client calls Wait. The zero Reply is one that nobody waits for.
type Reply[T any] struct {
	slot *slot[T]
	turn uint64
}

// A slot serves one Reply after another.
type slot[T any] struct {
	pool     *ReplyPool[T]
	answer   chan T
	receiver Receiver[T]

	mu       sync.Mutex
	turn     uint64 // a Reply from an earlier turn can do nothing
	answered bool
	awaited  bool
}

// Send answers the request, and never blocks. It reports false, and drops v, if
// the request has been answered already or Wait has given up. After true, Wait
// is sure to return v: so exactly one side is left owning it.
func (r Reply[T]) Send(v T) bool {
	s := r.slot
	if s == nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.turn != r.turn || s.answered {
		return false
	}
	s.answered = true
	s.answer <- v
	return true
}

// Wait returns the answer. If there is none yet, it fails with [ErrTimeout] when
// limit has passed and with ctx.Err() when ctx ends. Either way the Reply is
// used up, and a further Wait fails with [ErrClosed].
func (r Reply[T]) Wait(ctx context.Context, limit time.Duration) (T, error) {
	if !r.claim() {
		var none T
		return none, ErrClosed
	}
	s := r.slot
	v, err := s.receiver.Receive(ctx, s.answer, limit)

	s.mu.Lock()
	if err != nil && s.answered {
		v, err = <-s.answer, nil
	}
	s.turn++
	s.answered, s.awaited = false, false
	s.mu.Unlock()
	s.pool.slots.Put(s)
	return v, err
}

// claim reports whether this is the Reply's first Wait.
func (r Reply[T]) claim() bool {
	s := r.slot
	if s == nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.turn != r.turn || s.awaited {
		return false
	}
	s.awaited = true
	return true
}
