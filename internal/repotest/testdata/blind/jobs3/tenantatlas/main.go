// Tenantatlas resolves tenants by name and meters usage on the side.
package main

import (
	"context"
	"flag"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

var fixed = flag.Bool("fixed", false, "run the corrected variant")

type directory struct {
	mu    sync.RWMutex
	ids   map[string]int
	plans map[int]int
}

// entitled sleeps in place of a call to a remote licence service.
func entitled() {
	time.Sleep(time.Millisecond)
}

func (d *directory) planByID(id int) int {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.plans[id]
}

func (d *directory) planByName(name string) int {
	d.mu.RLock()
	defer d.mu.RUnlock()
	entitled()
	if *fixed {
		return d.plans[d.ids[name]]
	}
	return d.planByID(d.ids[name])
}

func (d *directory) upgrade(id int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.plans[id]++
}

// meter stands for the arithmetic done on one item; its cost grows with n.
func meter(seed uint64, n int) uint64 {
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
	d := &directory{ids: map[string]int{"acme": 1}, plans: map[int]int{1: 1}}
	ctx, cancel := context.WithTimeout(context.Background(), 1500*time.Millisecond)
	defer cancel()
	var lookups, usage atomic.Uint64
	for range 6 {
		go func() {
			for ctx.Err() == nil {
				if d.planByName("acme") > 0 {
					lookups.Add(1)
				}
			}
		}()
	}
	time.AfterFunc(450*time.Millisecond, func() { d.upgrade(1) })
	go func() {
		for range time.Tick(4 * time.Millisecond) {
			usage.Store(meter(usage.Load(), 400_000))
		}
	}()
	<-ctx.Done()
	fmt.Printf("lookups=%d usage=%x\n", lookups.Load(), usage.Load())
}
