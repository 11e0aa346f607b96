package a

import (
	"fmt"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
)

func square(v float64) float64 { return v * v }

func scale(wg *sync.WaitGroup, v *float64) {
	defer wg.Done()
	*v *= 2
}

func tiny(values, out []float64, grid [][3]int, sum *atomic.Int64) {
	var wg sync.WaitGroup
	for i, v := range values {
		wg.Go(func() { out[i] = math.Sqrt(square(v)) + 1 }) // want "goroutine for each element"
	}
	for i := 0; i < len(values); i++ {
		wg.Add(1)
		go func(i int) { // want "goroutine for each element"
			defer wg.Done()
			if values[i] > 0 {
				sum.Add(int64(values[i]))
			}
		}(i)
	}
	for i := range values {
		wg.Add(1)
		go scale(&wg, &values[i]) // want "goroutine for each element"
	}
	for y := range grid {
		for x := range 3 {
			wg.Go(func() { grid[y][x]++ }) // want "goroutine for each element"
		}
	}
	wg.Wait()
}

func fibonacci(n int) int {
	if n < 2 {
		return n
	}
	return fibonacci(n-1) + fibonacci(n-2)
}

func fine(values, out []int, texts []string, blobs [][]byte, f func(int) int, results chan int, mu *sync.Mutex) {
	var wg sync.WaitGroup
	for i, v := range values {
		wg.Go(func() { out[i] = f(v) })
		wg.Go(func() { out[i] = fibonacci(v) })
		wg.Go(func() { texts[i] = fmt.Sprint(v) })
		wg.Go(func() { texts[i] = string(blobs[i]) })
		wg.Go(func() { out[i] = copy(blobs[i], texts[i]) })
		wg.Go(func() { results <- v * v })
		wg.Go(func() { out[i] = <-results })
		wg.Go(func() {})
		wg.Go(func() {
			mu.Lock()
			out[0] += v
			mu.Unlock()
		})
		wg.Go(func() {
			for range v {
				out[i]++
			}
		})
	}
	for i := range 4 {
		wg.Go(func() { out[i]++ })
	}
	for range values {
		wg.Go(func() { out[0]++ })
		wg.Go(func() { out[1]++ })
		wg.Wait()
	}
	cores := runtime.NumCPU()
	for i := 0; i < cores; i++ {
		wg.Go(func() { out[i]++ })
	}
	wg.Go(func() { out[0]++ })
	wg.Wait()
}
