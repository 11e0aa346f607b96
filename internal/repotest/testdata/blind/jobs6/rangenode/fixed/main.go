// Rangenode verifies its ranges while holding client sessions open.
package main

import (
	"context"
	"fmt"
	"log"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

type node struct {
	mu       sync.Mutex
	lastDiag []byte
}

func session(ctx context.Context, requests <-chan string) {
	for {
		select {
		case <-ctx.Done():
			return
		case q := <-requests:
			log.Print(q)
		}
	}
}

// diagnostics keeps a recent snapshot for the crash reporter.
func (n *node) diagnostics(ctx context.Context) {
	buf := make([]byte, 8<<20)
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(10 * time.Millisecond):
		}
		size := copy(buf, fmt.Sprintf("goroutines: %d\n", runtime.NumGoroutine()))
		n.mu.Lock()
		n.lastDiag = append(n.lastDiag[:0], buf[:size]...)
		n.mu.Unlock()
	}
}

func verify(id int) uint64 {
	h := uint64(id) + 1
	for range 800_000 {
		h ^= h << 13
		h ^= h >> 7
		h ^= h << 17
	}
	return h
}

// reportProgress logs the running total until ctx ends.
func reportProgress(ctx context.Context, n *atomic.Int64) {
	tick := time.NewTicker(250 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			log.Printf("%d ranges verified", n.Load())
		}
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	for range 12000 {
		go session(ctx, make(chan string))
	}
	n := &node{}
	go n.diagnostics(ctx)
	var verified atomic.Int64
	go reportProgress(ctx, &verified)
	const ranges = 900
	ids := make(chan int, ranges)
	for id := range ranges {
		ids <- id
	}
	close(ids)
	var sum atomic.Uint64
	var wg sync.WaitGroup
	for range 2 {
		wg.Go(func() {
			for id := range ids {
				sum.Add(verify(id))
				verified.Add(1)
			}
		})
	}
	wg.Wait()
	fmt.Println("ranges", verified.Load(), "digest", sum.Load())
}
