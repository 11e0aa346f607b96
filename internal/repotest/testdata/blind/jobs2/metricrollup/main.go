// Metricrollup parses raw samples into per-series totals and reports its own memory use.
package main

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"runtime"
	"strconv"
	"sync"
	"time"
)

type totals [128]float64

func (t *totals) add(block []byte) error {
	for line := range bytes.Lines(block) {
		name, value, _ := bytes.Cut(bytes.TrimSpace(line), []byte(" "))
		series, err := strconv.Atoi(string(bytes.TrimPrefix(name, []byte("disk."))))
		if err != nil {
			return err
		}
		v, err := strconv.ParseFloat(string(value), 64)
		if err != nil {
			return err
		}
		t[series] += v
	}
	return nil
}

func watchMemory(ctx context.Context) (peak uint64) {
	t := time.NewTicker(250 * time.Millisecond)
	defer t.Stop()
	var m runtime.MemStats
	for {
		select {
		case <-t.C:
			runtime.ReadMemStats(&m)
			peak = max(peak, m.HeapAlloc)
		case <-ctx.Done():
			return peak
		}
	}
}

func main() {
	var spool [8][]byte
	for i := range spool {
		for n := range 12000 {
			spool[i] = fmt.Appendf(spool[i], "disk.%d %.3f\n", (n+i)%128, float64(n*37%1000)/7)
		}
	}
	ctx, stop := context.WithCancel(context.Background())
	peak := make(chan uint64)
	go func() { peak <- watchMemory(ctx) }()

	start := time.Now()
	blocks := make(chan []byte, 16)
	parts := make([]totals, runtime.GOMAXPROCS(0))
	var wg sync.WaitGroup
	for i := range parts {
		wg.Go(func() {
			for b := range blocks {
				if err := parts[i].add(b); err != nil {
					log.Fatal(err)
				}
			}
		})
	}
	for i := range 2400 {
		blocks <- spool[i%len(spool)]
	}
	close(blocks)
	wg.Wait()
	stop()
	sum := 0.0
	for _, p := range parts {
		for _, v := range p {
			sum += v
		}
	}
	fmt.Printf("sum=%.0f heap_kb=%d elapsed=%v\n", sum, <-peak>>10, time.Since(start))
}
