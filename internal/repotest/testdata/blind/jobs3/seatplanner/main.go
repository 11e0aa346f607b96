// Seatplanner answers seat queries while a poster of the hall is kept current.
package main

import (
	"flag"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

var fixed = flag.Bool("fixed", false, "run the corrected variant")

type guarded[T any] struct {
	mu sync.RWMutex
	v  T
}

func (g *guarded[T]) View(f func(*T)) {
	g.mu.RLock()
	defer g.mu.RUnlock()
	f(&g.v)
}

func (g *guarded[T]) Edit(f func(*T)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	f(&g.v)
}

type hall [256]int

// publish sleeps in place of an upload to a remote display.
func publish(h *hall) {
	time.Sleep(time.Duration(30+h[0]%2) * time.Millisecond)
}

// customer sleeps in place of a round trip to a remote kiosk.
func customer() {
	time.Sleep(2 * time.Millisecond)
}

func poster(g *guarded[hall]) {
	for range time.Tick(55 * time.Millisecond) {
		if *fixed {
			var h hall
			g.View(func(p *hall) { h = *p })
			publish(&h)
			continue
		}
		g.View(publish)
	}
}

func main() {
	flag.Parse()
	var g guarded[hall]
	var served, taken atomic.Int64
	go poster(&g)
	for k := range 12 {
		go func() {
			for i := k; ; i++ {
				customer()
				if i%6 == 0 {
					g.Edit(func(h *hall) { h[i%len(h)]++ })
				} else {
					g.View(func(h *hall) { taken.Add(int64(h[i%len(h)])) })
				}
				served.Add(1)
			}
		}()
	}
	time.Sleep(1500 * time.Millisecond)
	fmt.Printf("served=%d taken=%d\n", served.Load(), taken.Load())
}
