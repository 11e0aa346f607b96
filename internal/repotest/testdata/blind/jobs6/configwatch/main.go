// Configwatch serves blocking queries on a key-value table during a rollout.
package main

import (
	"context"
	"fmt"
	"log"
	"sync"
	"sync/atomic"
	"time"
)

const tenants = 1300

type table struct {
	mu      sync.RWMutex
	values  map[string]int
	changed chan struct{}
}

func (t *table) set(key string, v int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.values[key] = v
	close(t.changed)
	t.changed = make(chan struct{})
}

// await blocks until the key's value passes seen.
func (t *table) await(ctx context.Context, key string, seen int) (int, error) {
	for {
		t.mu.RLock()
		v, changed := t.values[key], t.changed
		t.mu.RUnlock()
		if v > seen {
			return v, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}
}

func keyOf(tenant int) string { return fmt.Sprintf("tenants/%d/release", tenant) }

// reportProgress logs the running total until ctx ends.
func reportProgress(ctx context.Context, n *atomic.Int64) {
	tick := time.NewTicker(500 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			log.Printf("%d tenants updated", n.Load())
		}
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	t := &table{values: map[string]int{}, changed: make(chan struct{})}
	for i := range tenants {
		t.set(keyOf(i), 0)
	}
	var rolled atomic.Int64
	go reportProgress(ctx, &rolled)
	applied := make(chan int)
	for i := range tenants {
		go func() {
			for seen := 0; ; {
				v, err := t.await(ctx, keyOf(i), seen)
				if err != nil {
					return
				}
				seen = v
				applied <- v * i
			}
		}()
	}
	sum := 0
	for release := 1; release <= 3; release++ {
		for i := range tenants {
			t.set(keyOf(i), release)
			sum += <-applied
			rolled.Add(1)
		}
	}
	fmt.Println("updates", rolled.Load(), "sum", sum)
}
