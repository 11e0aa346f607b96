// Spansampler decides which trace spans to keep.
package main

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
)

type Guard struct {
	limit       uint64
	calls, heap atomic.Uint64
}

// Admit reports whether there is room for more work.
func (g *Guard) Admit() bool {
	if g.calls.Add(1)%4096 == 1 {
		var m runtime.MemStats
		runtime.ReadMemStats(&m)
		g.heap.Store(m.HeapAlloc)
	}
	return g.heap.Load() < g.limit
}

type Span struct {
	Trace uint64
	Body  [2048]byte
}

type Sampler struct {
	guard      *Guard
	oneIn      byte
	kept, shed atomic.Int64
}

func NewSampler(oneIn byte, heapLimit uint64) *Sampler {
	return &Sampler{guard: &Guard{limit: heapLimit}, oneIn: oneIn}
}

func (s *Sampler) Offer(span *Span) {
	if !s.guard.Admit() {
		s.shed.Add(1)
		return
	}
	if sum := sha256.Sum256(span.Body[:]); sum[0]%s.oneIn == 0 {
		s.kept.Add(1)
	}
}

func receive(s *Sampler, shard, n int) {
	var span Span
	for i := range n {
		span.Trace = uint64(shard*n + i)
		binary.LittleEndian.PutUint64(span.Body[:], span.Trace)
		s.Offer(&span)
	}
}

func main() {
	s := NewSampler(8, 1<<30)
	var wg sync.WaitGroup
	for shard := range 2 {
		wg.Go(func() { receive(s, shard, 32_000) })
	}
	wg.Wait()
	fmt.Println("kept", s.kept.Load(), "shed", s.shed.Load())
}
