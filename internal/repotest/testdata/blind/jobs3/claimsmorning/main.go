// Claimsmorning assesses the claims filed overnight, then those that trickle in.
package main

import (
	"fmt"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/alitto/pond/v2"
)

type claim struct {
	id    uint64
	pages int
}

type office struct {
	pool    pond.Pool
	settled atomic.Int64
	payout  atomic.Uint64
}

// assess stands for the arithmetic done on one item; its cost grows with n.
func assess(seed uint64, n int) uint64 {
	x := seed | 1
	for range n {
		x ^= x << 13
		x ^= x >> 7
		x ^= x << 17
	}
	return x
}

func (o *office) file(c claim) pond.Task {
	return o.pool.Submit(func() {
		o.payout.Add(assess(c.id, c.pages*200_000) % 1000)
		o.settled.Add(1)
	})
}

func overnight() []claim {
	claims := make([]claim, 900)
	for i := range claims {
		claims[i] = claim{uint64(i), 3 + i%5}
	}
	return claims
}

func main() {
	o := &office{pool: pond.NewPool(runtime.GOMAXPROCS(0))}
	for _, c := range overnight() {
		o.file(c)
	}
	closing := time.After(1500 * time.Millisecond)
	arrivals := time.Tick(25 * time.Millisecond)
	for id, open := uint64(1000), true; open; id++ {
		select {
		case <-arrivals:
			o.file(claim{id, 4})
		case <-closing:
			open = false
		}
	}
	o.pool.StopAndWait()
	fmt.Printf("settled=%d payout=%d\n", o.settled.Load(), o.payout.Load())
}
