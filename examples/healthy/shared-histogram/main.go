// Command shared-histogram measures how long random walks take to leave an
// interval, and gathers the lengths in one histogram.
//
// It looks like lock-contention: every worker takes the same mutex thousands of
// times a second, and now and then two collide. But it guards one increment,
// and the work happens outside it. There is nothing to repair.
package main

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"runtime"
	"sync"
	"time"
)

const walksPerWorker, barrier = 25_000, 100

type histogram struct {
	mu      sync.Mutex
	buckets [65]uint64
}

func (h *histogram) observe(value uint64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.buckets[bits.Len64(value)]++
}

func walk(rng *rand.PCG) (steps uint64) {
	for at := 0; -barrier < at && at < barrier; steps++ {
		at += int(rng.Uint64()&2) - 1
	}
	return steps
}

func main() {
	start := time.Now()
	var h histogram
	var wg sync.WaitGroup
	for worker := range runtime.GOMAXPROCS(0) {
		wg.Go(func() {
			rng := rand.NewPCG(uint64(worker), 10)
			for range walksPerWorker {
				h.observe(walk(rng))
			}
		})
	}
	wg.Wait()

	var checksum uint64
	for _, count := range h.buckets {
		checksum = checksum*31 + count
	}
	fmt.Printf("checksum=%x wall=%dms\n", checksum, time.Since(start).Milliseconds())
}
