// Command timer-churn has clients wait for exports that a back end finishes a
// few at a time.
//
// Fault: each client checks its export, sleeps 200 microseconds and checks
// again. Nearly every one of those timers wakes a goroutine for nothing.
//
// Repair (-fixed): block on a channel that is closed when the export is ready.
package main

import (
	"flag"
	"fmt"
	"runtime"
	"runtime/metrics"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const clients, perBatch = 240, 10

type export struct {
	rows  atomic.Uint64 // zero until the export is ready
	ready chan struct{}
}

func (e *export) finish(rows uint64) {
	e.rows.Store(rows)
	close(e.ready)
}

func (e *export) poll() uint64 {
	for e.rows.Load() == 0 {
		time.Sleep(200 * time.Microsecond)
	}
	return e.rows.Load()
}

func (e *export) wait() uint64 {
	<-e.ready
	return e.rows.Load()
}

func cpuSeconds() float64 {
	runtime.GC() // the runtime updates its CPU totals only when it collects
	sample := []metrics.Sample{{Name: "/cpu/classes/user:cpu-seconds"}}
	metrics.Read(sample)
	return sample[0].Value.Float64()
}

func main() {
	fixed := flag.Bool("fixed", false, "wait on a channel")
	flag.Parse()

	result := (*export).poll
	if *fixed {
		result = (*export).wait
	}

	exports := make([]*export, clients)
	var checksum atomic.Uint64
	var wg sync.WaitGroup
	for i := range exports {
		exports[i] = &export{ready: make(chan struct{})}
		wg.Go(func() { checksum.Add(result(exports[i]) * uint64(i)) })
	}

	var rows uint64
	for batch := range slices.Chunk(exports, perBatch) {
		time.Sleep(50 * time.Millisecond) // stands in for the back end's work
		for _, e := range batch {
			rows += 17
			e.finish(rows)
		}
	}
	wg.Wait()
	fmt.Printf("checksum=%x cpu=%.1fms\n", checksum.Load(), cpuSeconds()*1000)
}
