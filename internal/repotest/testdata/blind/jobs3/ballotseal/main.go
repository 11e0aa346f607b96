// Ballotseal scans ballots, verifies their seals and counts them.
package main

import (
	"flag"
	"fmt"
	"runtime"
	"sync"
)

var fixed = flag.Bool("fixed", false, "run the corrected variant")

type tray[T any] struct {
	cond  *sync.Cond
	items []T
}

func newTray[T any]() *tray[T] {
	return &tray[T]{cond: sync.NewCond(new(sync.Mutex))}
}

func (t *tray[T]) put(v T) {
	t.cond.L.Lock()
	defer t.cond.L.Unlock()
	for len(t.items) == 8 {
		t.cond.Wait()
	}
	t.items = append(t.items, v)
	t.cond.Broadcast()
}

func (t *tray[T]) get() T {
	t.cond.L.Lock()
	defer t.cond.L.Unlock()
	for len(t.items) == 0 {
		t.cond.Wait()
	}
	v := t.items[0]
	t.items = t.items[1:]
	t.cond.Broadcast()
	return v
}

func station[A, B any](hands int, in *tray[A], f func(A) B) *tray[B] {
	out := newTray[B]()
	for range hands {
		go func() {
			for {
				out.put(f(in.get()))
			}
		}()
	}
	return out
}

// digest stands for the arithmetic done on one item; its cost grows with n.
func digest(seed uint64, n int) uint64 {
	x := seed | 1
	for range n {
		x ^= x << 13
		x ^= x >> 7
		x ^= x << 17
	}
	return x
}

func scan(id uint64) uint64 { return digest(id, 40_000) }

func verify(image uint64) uint64 { return digest(image, 1_500_000) }

func main() {
	flag.Parse()
	const ballots = 450
	box := newTray[uint64]()
	go func() {
		for id := range uint64(ballots) {
			box.put(id * 2)
		}
	}()
	scanned := station(2, box, scan)
	verifiers := 1
	if *fixed {
		verifiers = runtime.GOMAXPROCS(0)
	}
	verified := station(verifiers, scanned, verify)
	var votes [3]int
	for range ballots {
		votes[verified.get()%3]++
	}
	fmt.Printf("votes=%v\n", votes)
}
