// spanintake decodes tracing spans and samples them, within a memory budget.
package main

import (
	"crypto/sha1"
	"flag"
	"fmt"
	"runtime"
	"runtime/metrics"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

var fixed = flag.Bool("fixed", false, "use the revised code")

type budget struct{ limit uint64 }

func (b budget) inUse() uint64 {
	if *fixed {
		s := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		metrics.Read(s)
		return s[0].Value.Uint64()
	}
	var ms runtime.MemStats
	runtime.ReadMemStats(&ms)
	return ms.HeapAlloc
}

func (b budget) admit() bool { return b.inUse() < b.limit }

type collector struct {
	mem                 budget
	kept, seen, refused atomic.Int64
}

const spansPerBatch = 100

func (c *collector) accept(tenant, batch int) {
	if !c.mem.admit() {
		c.refused.Add(1)
		return
	}
	var scratch [64]byte
	var kept int64
	for i := range spansPerBatch {
		id := strconv.AppendInt(scratch[:0], int64(tenant), 16)
		id = append(id, '-')
		id = strconv.AppendInt(id, int64(batch*spansPerBatch+i), 16)
		if sha1.Sum(id)[0] < 26 {
			kept++
		}
	}
	c.kept.Add(kept)
	c.seen.Add(spansPerBatch)
}

func main() {
	flag.Parse()
	c := &collector{mem: budget{limit: 512 << 20}}
	start := time.Now()
	var wg sync.WaitGroup
	for tenant := range 2 {
		wg.Go(func() {
			for batch := range 16_000 {
				c.accept(tenant, batch)
			}
		})
	}
	wg.Wait()
	fmt.Printf("spans=%d kept=%d refused=%d elapsed=%v\n",
		c.seen.Load(), c.kept.Load(), c.refused.Load(), time.Since(start).Round(time.Millisecond))
}
