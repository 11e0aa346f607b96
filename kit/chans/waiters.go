package chans

import (
	"context"
	"sync"
)

// waiters is a condition variable whose wait can be cancelled. One waiter is
// woken at a time, so that a burst of items costs one wake-up. The owner's lock
// guards it.
type waiters struct {
	asleep bool // some wait, and none of them has been woken
	rung   bool // the bell holds a token, or its taker is not yet back at the lock
	count  int
	bell   chan struct{}
}

func newWaiters() waiters { return waiters{bell: make(chan struct{}, 1)} }

func (w *waiters) wake() {
	if w.asleep {
		w.asleep, w.rung = false, true
		w.bell <- struct{}{}
	}
}

// wait releases mu until it is woken or ctx ends. The caller must check both.
func (w *waiters) wait(ctx context.Context, mu *sync.Mutex) {
	w.count++
	w.asleep = !w.rung
	mu.Unlock()
	select {
	case <-w.bell:
		mu.Lock()
		w.rung = false
	case <-ctx.Done():
		mu.Lock() // a token left in the bell is the next waiter's
	}
	w.count--
	w.asleep = w.count > 0 && !w.rung
}
