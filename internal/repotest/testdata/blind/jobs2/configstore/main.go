// Configstore is a versioned key-value table with blocking reads, and the sidecars that follow it.
package main

import (
	"context"
	"flag"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

var fixed = flag.Bool("fixed", false, "use the revised code path")

type table struct {
	mu       sync.RWMutex
	versions map[string]int
	changed  map[string]chan struct{}
}

func scope(key string) string {
	if *fixed {
		return key
	}
	return "kv"
}

func (t *table) put(key string) {
	t.mu.Lock()
	t.versions[key]++
	old := t.changed[scope(key)]
	t.changed[scope(key)] = make(chan struct{})
	t.mu.Unlock()
	if old != nil {
		close(old)
	}
}

// get returns once key is newer than after, or ctx ends.
func (t *table) get(ctx context.Context, key string, after int) (int, error) {
	for {
		t.mu.RLock()
		v, ch := t.versions[key], t.changed[scope(key)]
		t.mu.RUnlock()
		if v > after {
			return v, nil
		}
		select {
		case <-ch:
		case <-ctx.Done():
			return after, ctx.Err()
		}
	}
}

func sidecar(parent context.Context, t *table, key string, reloads *atomic.Int64) {
	ctx, cancel := context.WithCancel(parent)
	defer cancel()
	for seen := 1; ; {
		v, err := t.get(ctx, key, seen)
		if err != nil {
			return
		}
		seen = v
		reloads.Add(1)
	}
}

func main() {
	flag.Parse()
	t := &table{versions: map[string]int{}, changed: map[string]chan struct{}{}}
	ctx, cancel := context.WithCancel(context.Background())
	keys := make([]string, 1200)
	for i := range keys {
		keys[i] = fmt.Sprintf("service/%d/config", i)
		t.put(keys[i])
	}
	var wg sync.WaitGroup
	var reloads atomic.Int64
	for _, k := range keys {
		wg.Go(func() { sidecar(ctx, t, k, &reloads) })
	}

	// A rollout changes one service every 3 ms.
	const writes = 480
	start := time.Now()
	rollout := time.NewTicker(3 * time.Millisecond)
	defer rollout.Stop()
	for i := range writes {
		t.put(keys[i*7%len(keys)])
		<-rollout.C
	}
	cancel()
	wg.Wait()
	fmt.Printf("writes=%d reloads=%d elapsed=%v\n", writes, reloads.Load(), time.Since(start))
}
