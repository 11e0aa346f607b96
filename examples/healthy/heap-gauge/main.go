// Command heap-gauge hashes blocks on every core, and notes the peak size of its heap.
//
// It looks like stop-the-world: the gauge calls runtime.ReadMemStats. But it does
// so 20 times a second, and each stop lasts microseconds.
package main

import (
	"crypto/sha512"
	"fmt"
	"runtime"
	"sync"
	"time"
)

const blocksPerWorker, blockSize = 8000, 64 << 10

func peakHeap(done <-chan struct{}) (peak uint64) {
	ticker := time.NewTicker(50 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case <-done:
			return peak
		case <-ticker.C:
			var stats runtime.MemStats
			runtime.ReadMemStats(&stats)
			peak = max(peak, stats.HeapAlloc)
		}
	}
}

func hashBlocks() {
	block := make([]byte, blockSize)
	for range blocksPerWorker {
		digest := sha512.Sum512(block)
		copy(block, digest[:])
	}
}

func main() {
	done := make(chan struct{})
	peak := make(chan uint64)
	go func() { peak <- peakHeap(done) }()

	start := time.Now()
	var wg sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		wg.Go(hashBlocks)
	}
	wg.Wait()
	close(done)
	fmt.Printf("peak=%dkB wall=%dms\n", <-peak>>10, time.Since(start).Milliseconds())
}
