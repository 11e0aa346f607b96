// Leasekeeper renews device leases on schedule for the length of a shift.
package main

import (
	"context"
	"fmt"
	"log"
	"sync"
	"sync/atomic"
	"time"
)

const (
	devices  = 300
	renewals = 6
	period   = 220 * time.Millisecond
)

type registry struct {
	mu     sync.Mutex
	epochs map[int]int
}

func (r *registry) renew(device int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.epochs[device]++
}

func keep(ctx context.Context, r *registry, device int, open <-chan struct{}, n *atomic.Int64) {
	<-open
	tick := time.NewTicker(period)
	defer tick.Stop()
	for range renewals {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			r.renew(device)
			n.Add(1)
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
			log.Printf("%d leases renewed", n.Load())
		}
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	var renewed atomic.Int64
	go reportProgress(ctx, &renewed)
	r := &registry{epochs: map[int]int{}}
	open := make(chan struct{})
	var wg sync.WaitGroup
	for device := range devices {
		wg.Go(func() { keep(ctx, r, device, open, &renewed) })
	}
	close(open)
	wg.Wait()
	fmt.Println("devices", len(r.epochs), "renewals", renewed.Load())
}
