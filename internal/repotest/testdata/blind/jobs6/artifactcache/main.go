// Artifactcache unpacks build outputs and records a fingerprint for the target.
package main

import (
	"context"
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"log"
	"sync"
	"sync/atomic"
	"time"
)

type output struct {
	index int
	data  []byte
}

// extract stands in for unpacking one file of the downloaded archive.
func extract(i int, archive []byte) output {
	start := i * 997 % 4096
	return output{index: i, data: archive[start : start+256<<10]}
}

// fingerprint reads the file back from the cache volume and hashes it.
func fingerprint(o output) [64]byte {
	time.Sleep(500 * time.Microsecond)
	h := sha512.New()
	for range 6 {
		h.Write(o.data)
	}
	return [64]byte(h.Sum(nil))
}

func download() []byte {
	archive := make([]byte, 260<<10)
	for i := range archive {
		archive[i] = byte(i * i >> 5)
	}
	return archive
}

// reportProgress logs the running total until ctx ends.
func reportProgress(ctx context.Context, n *atomic.Int64) {
	tick := time.NewTicker(400 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			log.Printf("%d outputs recorded", n.Load())
		}
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	const files = 420
	archive := download()
	var recorded atomic.Int64
	go reportProgress(ctx, &recorded)
	todo := make(chan int)
	outputs := make(chan output, 8)
	go func() {
		defer close(todo)
		for i := range files {
			todo <- i
		}
	}()
	var wg sync.WaitGroup
	for range 6 {
		wg.Go(func() {
			for i := range todo {
				outputs <- extract(i, archive)
			}
		})
	}
	go func() {
		wg.Wait()
		close(outputs)
	}()
	sums := make([][64]byte, files)
	for o := range outputs {
		sums[o.index] = fingerprint(o)
		recorded.Add(1)
	}
	target := sha256.New()
	for _, s := range sums {
		target.Write(s[:])
	}
	fmt.Printf("outputs %d target %x\n", recorded.Load(), target.Sum(nil)[:8])
}
