// Command stop-the-world signs messages on every core, and refuses work if the heap is over a limit.
//
// Fault: each message checks the heap with runtime.ReadMemStats, which stops every goroutine.
//
// Repair (-fixed): read the same figure from runtime/metrics, which stops none.
package main

import (
	"crypto/sha512"
	"encoding/binary"
	"flag"
	"fmt"
	"log"
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"
)

const messagesPerWorker, messageSize, heapLimit = 12_000, 16 << 10, 1 << 30

func heapFromMemStats() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func heapFromMetrics() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func signAll(heapSize func() uint64) (checksum uint64) {
	message := make([]byte, messageSize)
	for i := range uint64(messagesPerWorker) {
		if heapSize() > heapLimit {
			log.Fatal("the heap is over its limit")
		}
		binary.BigEndian.PutUint64(message, i)
		digest := sha512.Sum512(message)
		checksum += binary.BigEndian.Uint64(digest[:])
	}
	return checksum
}

func main() {
	fixed := flag.Bool("fixed", false, "read the heap's size from runtime/metrics")
	flag.Parse()

	heapSize := heapFromMemStats
	if *fixed {
		heapSize = heapFromMetrics
	}

	start := time.Now()
	var checksum atomic.Uint64
	var wg sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		wg.Go(func() { checksum.Add(signAll(heapSize)) })
	}
	wg.Wait()
	fmt.Printf("checksum=%x wall=%dms\n", checksum.Load(), time.Since(start).Milliseconds())
}
