// Command even-bands simulates waves on a pond, one band of rows for each P.
//
// It looks like straggler: every step ends at a barrier, which waits for the
// last worker. But the bands are equal, so the workers arrive together.
package main

import (
	"fmt"
	"math"
	"runtime"
	"sync"
	"time"
)

const steps, rowsPerBand, width = 40, 600, 1000

func advance(next, now []float64, firstRow int) {
	for i := firstRow * width; i < (firstRow+rowsPerBand)*width; i++ {
		around := now[i-width] + now[i+width] + now[i-1] + now[i+1]
		next[i] = math.Sin(around/4 + 0.1)
	}
}

func main() {
	bands := runtime.GOMAXPROCS(0)
	cells := (bands*rowsPerBand + 2) * width // with a fixed row at each end
	now := make([]float64, cells)
	next := make([]float64, cells)

	start := time.Now()
	for range steps {
		var wg sync.WaitGroup
		for band := range bands {
			wg.Go(func() { advance(next, now, 1+band*rowsPerBand) })
		}
		wg.Wait()
		now, next = next, now
	}
	fmt.Printf("height=%.4f wall=%dms\n", now[cells/2], time.Since(start).Milliseconds())
}
