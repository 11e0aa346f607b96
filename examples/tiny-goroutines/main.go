// Command tiny-goroutines finds the median of each batch of sensor readings
// with a parallel merge sort.
//
// Fault: the recursion forks almost all the way down, so most goroutines sort
// a handful of numbers, which is cheaper than starting them.
//
// Repair (-fixed): sort runs of thousands of numbers with par.For, then merge them.
package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"time"

	"github.com/schedscope/schedscope/kit/par"
)

const batches, batchSize = 500, 1 << 14

// mergeSort sorts s, forking only for slices longer than cutoff.
func mergeSort(s, scratch []uint32, cutoff int) {
	if len(s) < 2 {
		return
	}
	mid := len(s) / 2
	if len(s) > cutoff {
		var wg sync.WaitGroup
		wg.Go(func() { mergeSort(s[:mid], scratch[:mid], cutoff) })
		mergeSort(s[mid:], scratch[mid:], cutoff)
		wg.Wait()
	} else {
		mergeSort(s[:mid], scratch[:mid], cutoff)
		mergeSort(s[mid:], scratch[mid:], cutoff)
	}
	copy(scratch, s)
	merge(s, scratch[:mid], scratch[mid:])
}

func merge(dst, left, right []uint32) {
	for i := range dst {
		if len(right) == 0 || len(left) > 0 && left[0] <= right[0] {
			dst[i], left = left[0], left[1:]
		} else {
			dst[i], right = right[0], right[1:]
		}
	}
}

// sortInRuns sorts s, whose length is a power of two.
func sortInRuns(s, scratch []uint32) {
	const run = 4096
	par.For(len(s)/run, func(i int) {
		mergeSort(s[i*run:][:run], scratch[i*run:][:run], run)
	}, par.Workers(runtime.GOMAXPROCS(0))) // a few long items: start at once
	for width := 2 * run; width <= len(s); width *= 2 {
		copy(scratch, s)
		for lo := 0; lo < len(s); lo += width {
			merge(s[lo:][:width], scratch[lo:][:width/2], scratch[lo+width/2:][:width/2])
		}
	}
}

func main() {
	fixed := flag.Bool("fixed", false, "sort long runs with par.For")
	flag.Parse()

	cutoff := 8
	sort := func(s, scratch []uint32) { mergeSort(s, scratch, cutoff) }
	if *fixed {
		sort = sortInRuns
	}

	start := time.Now()
	rng := rand.New(rand.NewPCG(3, 4))
	readings, scratch := make([]uint32, batchSize), make([]uint32, batchSize)
	var checksum uint32
	for range batches {
		for i := range readings {
			readings[i] = rng.Uint32()
		}
		sort(readings, scratch)
		checksum = checksum*31 + readings[batchSize/2]
	}
	fmt.Printf("checksum=%x wall=%dms\n", checksum, time.Since(start).Milliseconds())
}
