// Command deadline-per-job solves knapsack problems, each with a time limit.
//
// It looks like timer-churn: the workers' loop makes and cancels a timer for
// every job. But a job takes hundreds of times as long as its timer does
// to set up. There is nothing to repair.
package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

const jobsPerWorker, parcels, capacity = 900, 100, 10_000

// solve returns the greatest value that fits, using best as scratch space.
func solve(job int, best []uint64) (uint64, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()

	rng := rand.NewPCG(uint64(job), 12)
	clear(best)
	for range parcels {
		if err := ctx.Err(); err != nil {
			return 0, fmt.Errorf("job %d: %w", job, err)
		}
		weight, value := 1+int(rng.Uint64()%500), rng.Uint64()%1000
		for room := capacity; room >= weight; room-- {
			best[room] = max(best[room], best[room-weight]+value)
		}
	}
	return best[capacity], nil
}

func main() {
	start := time.Now()
	var checksum atomic.Uint64
	var wg sync.WaitGroup
	for worker := range runtime.GOMAXPROCS(0) {
		wg.Go(func() {
			best := make([]uint64, capacity+1)
			for i := range jobsPerWorker {
				value, err := solve(worker*jobsPerWorker+i, best)
				if err != nil {
					log.Fatal(err)
				}
				checksum.Add(value)
			}
		})
	}
	wg.Wait()
	fmt.Printf("checksum=%x wall=%dms\n", checksum.Load(), time.Since(start).Milliseconds())
}
