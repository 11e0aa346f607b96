// readaligner scores sequencing reads against a reference, and tracks its peak memory.
package main

import (
	"fmt"
	"log"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/panjf2000/ants/v2"
)

func bases(rng *rand.Rand, n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = "ACGT"[rng.IntN(4)]
	}
	return b
}

// align returns the best local alignment score; row is scratch space.
func align(read, ref []byte, row []int) (best int) {
	clear(row)
	for _, a := range read {
		diag, left := 0, 0
		for j, b := range ref {
			match := -1
			if a == b {
				match = 2
			}
			left = max(0, diag+match, row[j]-2, left-2)
			diag, row[j] = row[j], left
			best = max(best, left)
		}
	}
	return best
}

func watchHeap(stop <-chan struct{}) (peak uint64) {
	t := time.NewTicker(400 * time.Millisecond)
	defer t.Stop()
	var ms runtime.MemStats
	for {
		runtime.ReadMemStats(&ms)
		peak = max(peak, ms.HeapAlloc)
		select {
		case <-stop:
			return peak
		case <-t.C:
		}
	}
}

func main() {
	rng := rand.New(rand.NewPCG(11, 12))
	ref := bases(rng, 2000)
	reads := make([][]byte, 5000)
	for i := range reads {
		reads[i] = bases(rng, 120)
	}
	pool, err := ants.NewPool(runtime.GOMAXPROCS(0))
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Release()

	stop, peak := make(chan struct{}), make(chan uint64)
	go func() { peak <- watchHeap(stop) }()

	var total atomic.Int64
	var wg sync.WaitGroup
	start := time.Now()
	for batch := range slices.Chunk(reads, 25) {
		wg.Add(1)
		err := pool.Submit(func() {
			defer wg.Done()
			row := make([]int, len(ref))
			for _, r := range batch {
				total.Add(int64(align(r, ref, row)))
			}
		})
		if err != nil {
			log.Fatal(err)
		}
	}
	wg.Wait()
	close(stop)
	fmt.Printf("reads=%d score=%d heap=%dKiB elapsed=%v\n", len(reads), total.Load(), <-peak>>10, time.Since(start).Round(time.Millisecond))
}
