// Terraingen builds the height maps of a game world, one zone after another.
package main

import (
	"fmt"
	"log"
	"math"
	"runtime"
	"sync"
	"time"

	"github.com/panjf2000/ants/v2"
)

const (
	zoneSide = 512
	bandRows = 8
)

type zone struct {
	origin  float64
	heights [zoneSide][zoneSide]float32
}

func ridge(x, y float64) float64 {
	h, amp := 0.0, 1.0
	for range 10 {
		h += amp * math.Sin(x+1.7*math.Cos(y))
		x, y, amp = 1.9*y+0.3, 2.1*x-0.7, amp/2
	}
	return h
}

func (z *zone) fill(from int) {
	for y := from; y < from+bandRows; y++ {
		for x := range zoneSide {
			z.heights[y][x] = float32(ridge(z.origin+float64(x)/90, float64(y)/90))
		}
	}
}

func (z *zone) land() (cells int) {
	for y := range z.heights {
		for _, h := range &z.heights[y] {
			if h > 0 {
				cells++
			}
		}
	}
	return cells
}

func main() {
	pool, err := ants.NewPool(2 * runtime.GOMAXPROCS(0))
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Release()
	const zones = 24
	z := new(zone)
	land := 0
	start := time.Now()
	for n := range zones {
		z.origin = float64(n) * zoneSide / 90
		var wg sync.WaitGroup
		for y := 0; y < zoneSide; y += bandRows {
			wg.Add(1)
			if err := pool.Submit(func() { defer wg.Done(); z.fill(y) }); err != nil {
				log.Fatal(err)
			}
		}
		wg.Wait()
		land += z.land()
	}
	fmt.Printf("zones=%d land=%d elapsed=%v\n", zones, land, time.Since(start))
}
