// Namespaces routes requests by tenant while the tenant list is refreshed.
package main

import (
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

var fixed = flag.Bool("fixed", false, "use the alternative code path")

type registry struct {
	mu     sync.RWMutex
	ids    map[string]int
	shards map[int]int
}

func (r *registry) shardByID(id int) int {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.shards[id]
}

// route picks the partition for a payload of the named tenant.
func (r *registry) route(name string, payload []byte) int {
	r.mu.RLock()
	defer r.mu.RUnlock()
	id := r.ids[name]
	slot := int(sha256.Sum256(payload)[0]) % 4
	if *fixed {
		return r.shards[id]*4 + slot
	}
	return r.shardByID(id)*4 + slot
}

func (r *registry) refresh() {
	ids, shards := map[string]int{}, map[int]int{}
	for i := range 8 {
		ids[fmt.Sprint("tenant-", i)] = i
		shards[i] = i % 3
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ids, r.shards = ids, shards
}

func (r *registry) watch(ctx context.Context) {
	tick := time.NewTicker(7 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-tick.C:
			r.refresh()
		case <-ctx.Done():
			return
		}
	}
}

func main() {
	flag.Parse()
	ctx, cancel := context.WithTimeout(context.Background(), 2500*time.Millisecond)
	defer cancel()
	reg := &registry{}
	reg.refresh()
	go reg.watch(ctx)

	var routed atomic.Int64
	var wg sync.WaitGroup
	for c := range 8 {
		wg.Go(func() {
			payload := make([]byte, 96<<10)
			for range 200 {
				time.Sleep(3 * time.Millisecond)
				reg.route(fmt.Sprint("tenant-", c), payload)
				routed.Add(1)
			}
		})
	}
	done := make(chan struct{})
	go func() {
		wg.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-ctx.Done():
	}
	fmt.Println("routed", routed.Load())
	fmt.Fprintln(os.Stderr, "goroutines", runtime.NumGoroutine())
}
