// namespaces routes workflow tasks by a registry that is refreshed in the background.
package main

import (
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

var fixed = flag.Bool("fixed", false, "use the revised code")

type namespace struct{ shard int }

type Registry struct {
	mu   sync.RWMutex
	ids  map[string]int
	byID map[int]namespace
}

func (r *Registry) ByID(id int) namespace {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.byID[id]
}

func (r *Registry) ByName(name string) namespace {
	r.mu.RLock()
	defer r.mu.RUnlock()
	id := r.ids[name]
	if *fixed {
		return r.byID[id]
	}
	return r.ByID(id)
}

func (r *Registry) Refresh(epoch int) {
	ids, byID := map[string]int{}, map[int]namespace{}
	for id := range 32 {
		ids[fmt.Sprint("team-", id)] = id
		byID[id] = namespace{shard: (id + epoch) % 8}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ids, r.byID = ids, byID
}

func route(r *Registry, names []string, tasks int) (load [8]int) {
	for t := range tasks {
		load[r.ByName(names[t%len(names)]).shard]++
	}
	return load
}

func every(ctx context.Context, d time.Duration, fn func(n int)) {
	t := time.NewTicker(d)
	defer t.Stop()
	for n := 1; ; n++ {
		select {
		case <-ctx.Done():
			return
		case <-t.C:
			fn(n)
		}
	}
}

func main() {
	flag.Parse()
	reg := &Registry{}
	reg.Refresh(0)
	names := []string{"team-1", "team-7", "team-19", "team-30"}
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()

	go every(ctx, 5*time.Millisecond, reg.Refresh)
	var beats atomic.Int64
	go every(ctx, 25*time.Millisecond, func(n int) {
		sha256.Sum256(fmt.Appendf(nil, "member alive %d", n))
		beats.Add(1)
	})

	const routers = 3
	start := time.Now()
	results := make(chan [8]int, routers)
	for range routers {
		go func() { results <- route(reg, names, 1_500_000) }()
	}
	deadline := time.After(1600 * time.Millisecond)
	done := 0
collect:
	for done < routers {
		select {
		case <-results:
			done++
		case <-deadline:
			break collect
		}
	}
	fmt.Printf("routed=%d/%d heartbeats=%d elapsed=%v\n", done, routers, beats.Load(), time.Since(start).Round(time.Millisecond))
}
