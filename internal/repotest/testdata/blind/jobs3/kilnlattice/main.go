// Kilnlattice steps the temperature of a kiln wall in lockstep.
package main

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
)

type phaser struct {
	mu      sync.Mutex
	parties int
	waiting []chan struct{}
}

func (p *phaser) arrive(last func()) {
	p.mu.Lock()
	if len(p.waiting) < p.parties-1 {
		ch := make(chan struct{})
		p.waiting = append(p.waiting, ch)
		p.mu.Unlock()
		<-ch
		return
	}
	release := p.waiting
	p.waiting = nil
	p.mu.Unlock()
	last()
	for _, ch := range release {
		close(ch)
	}
}

// conduct stands for the arithmetic done on one item; its cost grows with n.
func conduct(seed uint64, n int) uint64 {
	x := seed | 1
	for range n {
		x ^= x << 13
		x ^= x >> 7
		x ^= x << 17
	}
	return x
}

func main() {
	const bricks, steps = 160, 40
	crews := runtime.GOMAXPROCS(0)
	cur, next := make([]uint64, bricks), make([]uint64, bricks)
	p := &phaser{parties: crews}
	var cursor atomic.Int64
	var wg sync.WaitGroup
	for range crews {
		wg.Go(func() {
			for range steps {
				for i := cursor.Add(1) - 1; i < bricks; i = cursor.Add(1) - 1 {
					next[i] = conduct(cur[i]+cur[(i+1)%bricks]+uint64(i), 210_000)
				}
				p.arrive(func() {
					cur, next = next, cur
					cursor.Store(0)
				})
			}
		})
	}
	wg.Wait()
	fmt.Printf("steps=%d face=%x\n", steps, cur[0])
}
