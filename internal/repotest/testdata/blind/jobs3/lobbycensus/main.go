// Lobbycensus simulates matches while spectators stay attached.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"
)

var fixed = flag.Bool("fixed", false, "run the corrected variant")

type lobby struct {
	closing  chan struct{}
	attached atomic.Int64
	scratch  []byte
}

func (l *lobby) spectate() {
	l.attached.Add(1)
	defer l.attached.Add(-1)
	<-l.closing
}

func (l *lobby) headcount() int {
	if *fixed {
		return int(l.attached.Load())
	}
	n := runtime.Stack(l.scratch, true)
	return bytes.Count(l.scratch[:n], []byte(").spectate("))
}

// simulate stands for the arithmetic done on one item; its cost grows with n.
func simulate(seed uint64, n int) uint64 {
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
	l := &lobby{closing: make(chan struct{}), scratch: make([]byte, 4<<20)}
	for range 3000 {
		go l.spectate()
	}
	var turns, state, seen atomic.Uint64
	var status func()
	status = func() {
		seen.Store(uint64(l.headcount()))
		time.AfterFunc(4*time.Millisecond, status)
	}
	time.AfterFunc(20*time.Millisecond, status)
	for range 2 {
		go func() {
			for {
				state.Store(simulate(turns.Add(1), 50_000))
				runtime.Gosched()
			}
		}()
	}
	time.Sleep(1400 * time.Millisecond)
	close(l.closing)
	fmt.Printf("turns=%d spectators=%d\n", turns.Load(), seen.Load())
}
