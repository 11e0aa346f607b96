// Logcompactor compresses log segments and totals their sizes.
package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

func segment() []byte {
	rng := rand.New(rand.NewPCG(1, 2))
	var b bytes.Buffer
	for b.Len() < 600<<10 {
		fmt.Fprintf(&b, "GET /item/%d status=%d took=%dms\n", rng.IntN(9000), 200+rng.IntN(4), rng.IntN(300))
	}
	return b.Bytes()
}

func compress(in <-chan []byte, sizes chan<- int) error {
	var buf bytes.Buffer
	zw := gzip.NewWriter(&buf)
	for data := range in {
		buf.Reset()
		zw.Reset(&buf)
		if _, err := zw.Write(data); err != nil {
			return err
		}
		if err := zw.Close(); err != nil {
			return err
		}
		sizes <- buf.Len()
	}
	return nil
}

// reportProgress logs the running total until ctx ends.
func reportProgress(ctx context.Context, n *atomic.Int64) {
	tick := time.NewTicker(250 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			log.Printf("%d segments packed", n.Load())
		}
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	var packed atomic.Int64
	go reportProgress(ctx, &packed)
	data := segment()
	segments, sizes := make(chan []byte), make(chan int)
	var g errgroup.Group
	for range runtime.GOMAXPROCS(0) + 1 {
		g.Go(func() error { return compress(segments, sizes) })
	}
	go func() {
		for i := range 200 {
			segments <- data[i*100:]
		}
		close(segments)
		if err := g.Wait(); err != nil {
			log.Fatal(err)
		}
		close(sizes)
	}()
	total := 0
	for n := range sizes {
		total += n
		packed.Add(1)
	}
	fmt.Println("segments", packed.Load(), "bytes", total)
}
