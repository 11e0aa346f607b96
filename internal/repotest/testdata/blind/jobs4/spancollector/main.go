// Spancollector samples incoming spans within a memory budget.
package main

import (
	"flag"
	"fmt"
	"hash/fnv"
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
)

var fixed = flag.Bool("fixed", false, "use the alternative code path")

type budget struct {
	limit  uint64
	sample [1]metrics.Sample
}

func (b *budget) heapBytes() uint64 {
	if *fixed {
		b.sample[0].Name = "/memory/classes/heap/objects:bytes"
		metrics.Read(b.sample[:])
		return b.sample[0].Value.Uint64()
	}
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return m.HeapAlloc
}

func (b *budget) allows(n int) bool {
	return b.heapBytes()+uint64(n) < b.limit
}

type collector struct {
	kept, shed atomic.Int64
}

func (c *collector) accept(b *budget, span []byte) {
	if !b.allows(len(span)) {
		c.shed.Add(1)
		return
	}
	h := fnv.New64a()
	h.Write(span)
	if h.Sum64()%10 == 0 {
		c.kept.Add(1)
	}
}

func (c *collector) receive(stream, spans int) {
	b := &budget{limit: 512 << 20}
	span := make([]byte, 12<<10)
	for i := range spans {
		span[0], span[1], span[2] = byte(stream), byte(i), byte(i>>8)
		c.accept(b, span)
	}
}

func main() {
	flag.Parse()
	var c collector
	var wg sync.WaitGroup
	for stream := range 2 {
		wg.Go(func() { c.receive(stream, 18_000) })
	}
	wg.Wait()
	fmt.Println("kept", c.kept.Load(), "shed", c.shed.Load())
}
