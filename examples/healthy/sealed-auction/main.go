// Command sealed-auction takes bids until it closes, then tells every bidder
// the result.
//
// It looks like goroutine-leak: blocked bidders pile up for almost the whole
// run, and none of them wakes. But they wait for the close, which releases
// them all. There is nothing to repair.
package main

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

const waves, biddersPerWave = 60, 8

type auction struct {
	mu      sync.Mutex
	highest uint64
	closed  chan struct{}
}

// bid blocks until the auction closes and returns the winning amount.
func (a *auction) bid(amount uint64) uint64 {
	a.mu.Lock()
	a.highest = max(a.highest, amount)
	a.mu.Unlock()

	<-a.closed
	return a.highest
}

func main() {
	a := &auction{closed: make(chan struct{})}
	var shortfall atomic.Uint64
	var wg sync.WaitGroup
	for wave := range uint64(waves) {
		for i := range uint64(biddersPerWave) {
			amount := (wave*biddersPerWave + i) * 7919 % 10_007
			wg.Go(func() { shortfall.Add(a.bid(amount) - amount) })
		}
		time.Sleep(20 * time.Millisecond) // stands in for the next arrivals
	}
	peak := runtime.NumGoroutine()
	close(a.closed)
	wg.Wait()
	fmt.Printf("checksum=%x goroutines=%d peak=%d\n", shortfall.Load(), runtime.NumGoroutine(), peak)
}
