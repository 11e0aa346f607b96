// Clickcourier scores page views and ships summaries in the background.
package main

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

type batcher[T any] struct {
	mu     sync.Mutex
	held   []T
	linger time.Duration
	ship   func([]T)
}

func (b *batcher[T]) add(v T) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.held) == 0 {
		time.AfterFunc(b.linger, b.flush)
	}
	b.held = append(b.held, v)
}

func (b *batcher[T]) flush() {
	b.mu.Lock()
	out := b.held
	b.held = nil
	b.mu.Unlock()
	if len(out) > 0 {
		b.ship(out)
	}
}

// score stands for the arithmetic done on one item; its cost grows with n.
func score(seed uint64, n int) uint64 {
	x := seed | 1
	for range n {
		x ^= x << 13
		x ^= x >> 7
		x ^= x << 17
	}
	return x
}

func main() {
	const views = 3000
	var pending, wg sync.WaitGroup
	var batches atomic.Int64
	pending.Add(views)
	b := &batcher[uint64]{linger: 80 * time.Millisecond, ship: func(vs []uint64) {
		// Sleeps in place of an upload to a remote collector.
		time.Sleep(10 * time.Millisecond)
		batches.Add(1)
		pending.Add(-len(vs))
	}}
	var next atomic.Uint64
	for range runtime.GOMAXPROCS(0) {
		wg.Go(func() {
			for n := next.Add(1); n <= views; n = next.Add(1) {
				b.add(score(n, 450_000))
			}
		})
	}
	wg.Wait()
	b.flush()
	pending.Wait()
	fmt.Printf("views=%d batches=%d\n", views, batches.Load())
}
