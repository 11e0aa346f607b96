// Command goroutine-per-range counts primes, starting a goroutine for each
// range of numbers and running a bounded number at once.
//
// It looks like tiny-goroutines: thousands start, and each is gone in under a
// millisecond. But that is still hundreds of times the cost of starting one.
// There is nothing to repair.
package main

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

const rangesPerProc, rangeSize, first = 4200, 200, 100_000_001

func isOddPrime(n uint32) bool {
	for d := uint32(3); d*d <= n; d += 2 {
		if n%d == 0 {
			return false
		}
	}
	return true
}

func countPrimes(from uint32) (count uint64) {
	for n := from; n < from+rangeSize; n += 2 {
		if isOddPrime(n) {
			count++
		}
	}
	return count
}

func main() {
	start := time.Now()
	procs := runtime.GOMAXPROCS(0)
	slots := make(chan struct{}, 2*procs)
	var primes atomic.Uint64
	var wg sync.WaitGroup
	for i := range uint32(rangesPerProc * procs) {
		slots <- struct{}{}
		wg.Go(func() {
			defer func() { <-slots }()
			primes.Add(countPrimes(first + i*rangeSize))
		})
	}
	wg.Wait()
	fmt.Printf("checksum=%x wall=%dms\n", primes.Load(), time.Since(start).Milliseconds())
}
