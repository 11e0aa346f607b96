// Heatplate simulates heat spreading through a metal plate.
package main

import (
	"fmt"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
)

const (
	side = 640
	band = 8
)

type plate struct {
	cur, next []float64
}

func newPlate() *plate {
	p := &plate{cur: make([]float64, side*side), next: make([]float64, side*side)}
	for i := range p.cur {
		p.cur[i] = 20
		if i < side {
			p.cur[i] = 400
		}
	}
	copy(p.next, p.cur)
	return p
}

func (p *plate) relax(from, to int) {
	for y := from; y < to; y++ {
		for i := y*side + 1; i < (y+1)*side-1; i++ {
			t := p.cur[i]
			around := p.cur[i-1] + p.cur[i+1] + p.cur[i-side] + p.cur[i+side]
			conductivity := 0.2 * math.Pow(1+t/400, -0.35)
			p.next[i] = t + conductivity*(around-4*t)
		}
	}
}

// step advances the whole plate by one interval.
func (p *plate) step() {
	var row atomic.Int64
	var wg sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		wg.Go(func() {
			for {
				from := int(row.Add(band)) - band + 1
				if from >= side-1 {
					return
				}
				p.relax(from, min(from+band, side-1))
			}
		})
	}
	wg.Wait()
	p.cur, p.next = p.next, p.cur
}

func main() {
	p := newPlate()
	for range 105 {
		p.step()
	}
	total := 0.0
	for _, t := range p.cur {
		total += t
	}
	fmt.Printf("mean temperature %.4f\n", total/(side*side))
}
