// Orderevents publishes each checkout's events to a broker, in order.
package main

import (
	"context"
	"fmt"
	"log"
	"sync"
	"sync/atomic"
	"time"
)

type batch[T any] struct {
	items []T
	timer *time.Timer
	sent  chan struct{}
}

type Writer[T any] struct {
	BatchSize int
	Linger    time.Duration
	Send      func([]T)

	mu   sync.Mutex
	open *batch[T]
}

// Write returns once the broker has acknowledged v.
func (w *Writer[T]) Write(ctx context.Context, v T) error {
	w.mu.Lock()
	if w.open == nil {
		b := &batch[T]{sent: make(chan struct{})}
		b.timer = time.AfterFunc(w.Linger, func() { w.flush(b) })
		w.open = b
	}
	b := w.open
	b.items = append(b.items, v)
	full := len(b.items) >= w.BatchSize
	w.mu.Unlock()
	if full && b.timer.Stop() {
		w.flush(b)
	}
	select {
	case <-b.sent:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (w *Writer[T]) flush(b *batch[T]) {
	w.mu.Lock()
	w.open = nil
	w.mu.Unlock()
	w.Send(b.items)
	close(b.sent)
}

type Event struct{ Till, Seq int }

func main() {
	var acked, sum atomic.Int64
	w := &Writer[Event]{
		BatchSize: 100,
		Linger:    1 * time.Millisecond,
		Send: func(events []Event) {
			time.Sleep(2 * time.Millisecond) // broker round trip
			for _, e := range events {
				acked.Add(1)
				sum.Add(int64(e.Till*1000 + e.Seq))
			}
		},
	}
	var wg sync.WaitGroup
	for till := range 6 {
		wg.Go(func() {
			for seq := range 36 {
				if err := w.Write(context.Background(), Event{till, seq}); err != nil {
					log.Fatal(err)
				}
			}
		})
	}
	wg.Wait()
	fmt.Println("acked", acked.Load(), "sum", sum.Load())
}
