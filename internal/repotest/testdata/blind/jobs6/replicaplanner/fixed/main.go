// Replicaplanner accepts writes and plans their replicas in the background.
package main

import (
	"context"
	"fmt"
	"hash/crc32"
	"log"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

type ring struct {
	mu      sync.RWMutex
	members []string
}

func (r *ring) owner(key string) int {
	return int(crc32.ChecksumIEEE([]byte(key))) % len(r.members)
}

// closest returns the first n healthy members from the key's owner on.
func (r *ring) closest(key string, n int) []string {
	r.mu.RLock()
	defer r.mu.RUnlock()
	healthy := probe(r.members)
	first := r.owner(key)
	var out []string
	for i := range n {
		out = append(out, healthy[(first+i)%len(healthy)])
	}
	return out
}

func (r *ring) add(member string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.members = append(r.members, member)
}

// probe asks the failure detector which members are up.
func probe(members []string) []string {
	time.Sleep(4 * time.Millisecond)
	return slices.Clone(members)
}

func membership(ctx context.Context, r *ring) {
	tick := time.NewTicker(130 * time.Millisecond)
	defer tick.Stop()
	for i := 0; ; i++ {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			r.add(fmt.Sprintf("spare-%d", i))
		}
	}
}

// reportProgress logs the running total until ctx ends.
func reportProgress(ctx context.Context, n *atomic.Int64) {
	tick := time.NewTicker(500 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			log.Printf("%d replicas planned", n.Load())
		}
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	r := &ring{members: []string{"a", "b", "c"}}
	go membership(ctx, r)
	var planned atomic.Int64
	go reportProgress(ctx, &planned)
	store := map[string]int{}
	arrivals := time.NewTicker(3 * time.Millisecond)
	defer arrivals.Stop()
	for i := range 480 {
		<-arrivals.C
		key := fmt.Sprintf("doc-%d", i%400)
		store[key] += i
		go func() { planned.Add(int64(len(r.closest(key, 2)))) }()
	}
	fmt.Println("documents", len(store), "doc-7", store["doc-7"])
}
