// Command block-scrubber reads random blocks of a data file and digests them.
//
// It looks like syscall-threads: it makes thousands of blocking reads on a
// regular file, which the poller cannot handle. But there is one reader per P
// and each read is brief, so threads do not pile up. There is nothing to repair.
package main

import (
	"crypto/sha512"
	"encoding/binary"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/pprof"
	"sync"
)

const blocks, blockSize, readsPerWorker = 64, 64 << 10, 7500

func scrub(f *os.File, worker int) (sum uint64, err error) {
	rng := rand.New(rand.NewPCG(uint64(worker), 9))
	block := make([]byte, blockSize)
	for range readsPerWorker {
		if _, err := f.ReadAt(block, rng.Int64N(blocks)*blockSize); err != nil {
			return 0, err
		}
		digest := sha512.Sum512(block)
		sum += binary.BigEndian.Uint64(digest[:])
	}
	return sum, nil
}

func run() (checksum uint64, err error) {
	f, err := os.CreateTemp("", "block-scrubber")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, f.Close(), os.Remove(f.Name())) }()
	data := make([]byte, blocks*blockSize)
	for i := range data {
		data[i] = byte(i % 251)
	}
	if _, err := f.Write(data); err != nil {
		return 0, err
	}

	workers := runtime.GOMAXPROCS(0)
	sums, errs := make([]uint64, workers), make([]error, workers)
	var wg sync.WaitGroup
	for w := range workers {
		wg.Go(func() { sums[w], errs[w] = scrub(f, w) })
	}
	wg.Wait()
	for _, sum := range sums {
		checksum += sum
	}
	return checksum, errors.Join(errs...)
}

func main() {
	checksum, err := run()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("checksum=%x threads=%d\n", checksum, pprof.Lookup("threadcreate").Count())
}
