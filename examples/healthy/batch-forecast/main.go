// Command batch-forecast simulates a year of stock levels for each warehouse,
// one goroutine per warehouse.
//
// It looks like run-queue: there are more CPU-bound goroutines than Ps, and all
// of them spend long spells runnable. But only the total matters, and no
// goroutine has a deadline to miss. There is nothing to repair.
package main

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"time"
)

const trials, days = 28_000, 365

// stockouts counts the days, over all trials, when demand went unmet.
func stockouts(warehouse int) (short uint64) {
	rng := rand.New(rand.NewPCG(uint64(warehouse), 8))
	for range trials {
		stock := 100.0
		for day := range days {
			if day%7 == 0 {
				stock += 70
			}
			stock -= 10 * rng.ExpFloat64()
			if stock < 0 {
				stock = 0
				short++
			}
		}
	}
	return short
}

func main() {
	start := time.Now()
	results := make([]uint64, 8*runtime.GOMAXPROCS(0))
	var wg sync.WaitGroup
	for warehouse := range results {
		wg.Go(func() { results[warehouse] = stockouts(warehouse) })
	}
	wg.Wait()

	var checksum uint64
	for _, short := range results {
		checksum = checksum*31 + short
	}
	fmt.Printf("checksum=%x wall=%dms\n", checksum, time.Since(start).Milliseconds())
}
