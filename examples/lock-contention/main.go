// Command lock-contention checks addresses against a blocklist that is reloaded
// in the background.
//
// Fault: the reload builds and sorts the new list while it holds the write
// lock, so every reader stalls until it is done.
//
// Repair (-fixed): build the list first, and lock only to swap it in.
package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const clients, lookups, reloads = 8, 100, 10

type blocklist struct {
	mu    sync.RWMutex
	addrs []uint32
}

// loadFeed stands in for parsing a published list.
func loadFeed() []uint32 {
	rng := rand.New(rand.NewPCG(5, 6))
	addrs := make([]uint32, 300_000)
	for i := range addrs {
		addrs[i] = rng.Uint32N(1 << 22)
	}
	slices.Sort(addrs)
	return addrs
}

func (b *blocklist) reloadLocked() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.addrs = loadFeed()
}

func (b *blocklist) reloadAndSwap() {
	addrs := loadFeed()
	b.mu.Lock()
	defer b.mu.Unlock()
	b.addrs = addrs
}

func (b *blocklist) contains(addr uint32) bool {
	b.mu.RLock()
	defer b.mu.RUnlock()
	_, found := slices.BinarySearch(b.addrs, addr)
	return found
}

func main() {
	fixed := flag.Bool("fixed", false, "build the new list outside the lock")
	flag.Parse()

	b := &blocklist{addrs: loadFeed()}
	reload := b.reloadLocked
	if *fixed {
		reload = b.reloadAndSwap
	}

	latencies := make([]time.Duration, clients*lookups)
	var checksum atomic.Uint32
	var wg sync.WaitGroup
	for client := range clients {
		wg.Go(func() {
			for i := client; i < len(latencies); i += clients {
				time.Sleep(10 * time.Millisecond) // stands in for the next request
				start := time.Now()
				if addr := uint32(i * 4099); b.contains(addr) {
					checksum.Add(addr)
				}
				latencies[i] = time.Since(start)
			}
		})
	}
	for range reloads {
		time.Sleep(80 * time.Millisecond)
		reload()
	}
	wg.Wait()

	slices.Sort(latencies)
	p99 := latencies[len(latencies)*99/100]
	fmt.Printf("checksum=%x p99=%.3fms\n", checksum.Load(), p99.Seconds()*1000)
}
