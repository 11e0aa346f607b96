// Rostersearch draws candidate rosters from a generator and keeps the cheapest.
package main

import (
	"fmt"
	"runtime"
)

type roster [7]uint8

func candidates(n int) <-chan roster {
	out := make(chan roster)
	go func() {
		defer close(out)
		for i := range n {
			var r roster
			for day, v := 0, i; day < len(r); day, v = day+1, v/4 {
				r[day] = uint8(v % 4)
			}
			out <- r
		}
	}()
	return out
}

func (r roster) cost() uint64 {
	var seed uint64
	for _, shift := range r {
		seed = seed*8 + uint64(shift)*2
	}
	return anneal(seed, 1_100_000) % 1_000_000
}

// anneal stands for the arithmetic done on one item; its cost grows with n.
func anneal(seed uint64, n int) uint64 {
	x := seed | 1
	for range n {
		x ^= x << 13
		x ^= x >> 7
		x ^= x << 17
	}
	return x
}

func main() {
	source := candidates(1200)
	judges := runtime.GOMAXPROCS(0)
	bests := make(chan uint64)
	for range judges {
		go func() {
			best := ^uint64(0)
			for r := range source {
				best = min(best, r.cost())
			}
			bests <- best
		}()
	}
	best := ^uint64(0)
	for range judges {
		best = min(best, <-bests)
	}
	fmt.Printf("cheapest=%d\n", best)
}
