// Spanintake scores incoming spans and sheds them when memory runs short.
package main

import (
	"context"
	"flag"
	"fmt"
	"runtime"
	"runtime/metrics"
	"sync/atomic"
	"time"
)

var fixed = flag.Bool("fixed", false, "run the corrected variant")

type gate interface{ Admit() bool }

type allOf []gate

func (a allOf) Admit() bool {
	for _, g := range a {
		if !g.Admit() {
			return false
		}
	}
	return true
}

type ceiling struct{ max uint64 }

func (c ceiling) Admit() bool {
	if *fixed {
		s := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		metrics.Read(s)
		return s[0].Value.Uint64() < c.max
	}
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return m.HeapAlloc < c.max
}

// score stands for the arithmetic done on one item; its cost grows with n.
func score(seed uint64, n int) uint64 {
	x := seed | 1
	for range n {
		x ^= x << 13
		x ^= x >> 7
		x ^= x << 17
	}
	return x
}

func main() {
	flag.Parse()
	ctx, cancel := context.WithTimeout(context.Background(), 1200*time.Millisecond)
	defer cancel()
	var g gate = allOf{ceiling{1 << 30}}
	var scored, mark atomic.Uint64
	for w := range 2 {
		go func() {
			for i := uint64(w); ctx.Err() == nil; i++ {
				if g.Admit() {
					mark.Store(score(i, 9000))
					scored.Add(1)
				}
			}
		}()
	}
	<-ctx.Done()
	fmt.Printf("scored=%d mark=%x\n", scored.Load(), mark.Load())
}
