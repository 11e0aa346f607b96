// Reelvault fingerprints film reels, ships them and seals a catalogue.
package main

import (
	"flag"
	"fmt"
	"sync"
	"time"
)

var fixed = flag.Bool("fixed", false, "run the corrected variant")

type budget interface {
	Take(n int) (give func())
}

type claim struct {
	n     int
	ready chan struct{}
}

type ledger struct {
	mu   sync.Mutex
	free int
	line []claim
}

func (l *ledger) Take(n int) func() {
	c := claim{n, make(chan struct{})}
	l.mu.Lock()
	l.line = append(l.line, c)
	l.mu.Unlock()
	l.settle(0)
	<-c.ready
	return func() { l.settle(n) }
}

func (l *ledger) settle(n int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.free += n
	for len(l.line) > 0 && l.line[0].n <= l.free {
		l.free -= l.line[0].n
		close(l.line[0].ready)
		l.line = l.line[1:]
	}
}

func later[T any](f func() T) func() T {
	out := make(chan T, 1)
	go func() { out <- f() }()
	return sync.OnceValue(func() T { return <-out })
}

// ship sleeps in place of an upload to remote storage.
func ship(mb int) int {
	time.Sleep(time.Duration(90+mb) * time.Millisecond)
	return mb
}

// fingerprint stands for the arithmetic done on one item; its cost grows with n.
func fingerprint(seed uint64, n int) uint64 {
	x := seed | 1
	for range n {
		x ^= x << 13
		x ^= x >> 7
		x ^= x << 17
	}
	return x
}

func both(seed uint64) uint64 {
	a := later(func() uint64 { return fingerprint(seed, 70e6) })
	return fingerprint(seed+2, 70e6) ^ a()
}

func main() {
	flag.Parse()
	inFlightMB := 64
	if *fixed {
		inFlightMB = 4096
	}
	var b budget = &ledger{free: inFlightMB}
	sum := both(1)
	var receipts []func() int
	for i := range 48 {
		receipts = append(receipts, later(func() int {
			mb := 8 + i%12
			defer b.Take(mb)()
			return ship(mb)
		}))
	}
	total := 0
	for _, r := range receipts {
		total += r()
	}
	fmt.Printf("shipped=%dMB seal=%x\n", total, both(sum))
}
