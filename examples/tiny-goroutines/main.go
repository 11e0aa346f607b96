// Command tiny-goroutines finds the median of each batch of sensor readings
// with a parallel merge sort.
//
// Fault: the recursion forks almost all the way down, so most goroutines sort
// a handful of numbers, which is cheaper than starting them.
//
// Repair (-fixed): stop forking while a slice still has thousands of numbers.
package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"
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

func main() {
	fixed := flag.Bool("fixed", false, "sort small slices without forking")
	flag.Parse()

	cutoff := 8
	if *fixed {
		cutoff = 4096
	}

	start := time.Now()
	rng := rand.New(rand.NewPCG(3, 4))
	readings, scratch := make([]uint32, batchSize), make([]uint32, batchSize)
	var checksum uint32
	for range batches {
		for i := range readings {
			readings[i] = rng.Uint32()
		}
		mergeSort(readings, scratch, cutoff)
		checksum = checksum*31 + readings[batchSize/2]
	}
	fmt.Printf("checksum=%x wall=%dms\n", checksum, time.Since(start).Milliseconds())
}
