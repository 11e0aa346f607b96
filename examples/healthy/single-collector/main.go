// Command single-collector values loans on every P and adds them up by region
// in one goroutine.
//
// It looks like serial-stage: every result passes through a single collector.
// But the collector is nearly always waiting, and the workers keep the Ps
// busy. There is nothing to repair.
package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"sync"
	"time"
)

const loansPerWorker, scenarios, months, regions = 750, 100, 360, 12

type valuation struct {
	region int
	cents  uint64
}

// value averages a loan's discounted payments over random interest rates.
func value(loan int) valuation {
	rng := rand.New(rand.NewPCG(uint64(loan), 11))
	var total float64
	for range scenarios {
		rate, discount := 0.003, 1.0
		for range months {
			rate += 0.0001 * rng.NormFloat64()
			discount *= math.Exp(-rate)
			total += 1200_00 * discount
		}
	}
	return valuation{loan % regions, uint64(total / scenarios)}
}

func main() {
	start := time.Now()
	workers := runtime.GOMAXPROCS(0)
	results := make(chan valuation, workers)
	var wg sync.WaitGroup
	for worker := range workers {
		wg.Go(func() {
			for i := range loansPerWorker {
				results <- value(worker*loansPerWorker + i)
			}
		})
	}
	go func() {
		wg.Wait()
		close(results)
	}()

	var totals [regions]uint64
	for v := range results {
		totals[v.region] += v.cents
	}
	var checksum uint64
	for _, cents := range totals {
		checksum = checksum*31 + cents
	}
	fmt.Printf("checksum=%x wall=%dms\n", checksum, time.Since(start).Milliseconds())
}
