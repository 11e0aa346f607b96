// Command straggler computes the digest of each file in a backup, whose listing is sorted by size.
//
// Fault: each worker gets an equal number of files, in one run of the listing.
// The last worker gets all the large ones, and works on alone while the other cores idle.
//
// Repair (-fixed): workers take one file at a time, the largest first.
package main

import (
	"crypto/sha512"
	"flag"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const filesPerWorker, blockSize, largestBlocks = 48, 16 << 10, 3000

// listing returns the size of each file in blocks: many small files, and a few large ones.
func listing(files int) []int {
	sizes := make([]int, files)
	for i := range sizes {
		sizes[i] = int(math.Pow(largestBlocks, float64(i+1)/float64(files)))
	}
	return sizes
}

func digest(blocks int) uint64 {
	var block [blockSize]byte // stands in for the file's contents
	hash := sha512.New()
	for range blocks {
		hash.Write(block[:])
	}
	return uint64(hash.Sum(nil)[0])
}

func digestInRuns(sizes []int, workers int) uint64 {
	var checksum atomic.Uint64
	var wg sync.WaitGroup
	for run := range slices.Chunk(sizes, len(sizes)/workers) {
		wg.Go(func() {
			for _, size := range run {
				checksum.Add(digest(size))
			}
		})
	}
	wg.Wait()
	return checksum.Load()
}

func digestLargestFirst(sizes []int, workers int) uint64 {
	var checksum atomic.Uint64
	var taken atomic.Int64
	var wg sync.WaitGroup
	for range workers {
		wg.Go(func() {
			for n := int(taken.Add(1)); n <= len(sizes); n = int(taken.Add(1)) {
				checksum.Add(digest(sizes[len(sizes)-n]))
			}
		})
	}
	wg.Wait()
	return checksum.Load()
}

func main() {
	fixed := flag.Bool("fixed", false, "take one file at a time, the largest first")
	flag.Parse()

	digestAll := digestInRuns
	if *fixed {
		digestAll = digestLargestFirst
	}
	workers := runtime.GOMAXPROCS(0)

	start := time.Now()
	checksum := digestAll(listing(filesPerWorker*workers), workers)
	fmt.Printf("checksum=%x wall=%dms\n", checksum, time.Since(start).Milliseconds())
}
