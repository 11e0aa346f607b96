// Tunnelhub forwards frames for a set of client tunnels.
package main

import (
	"context"
	"flag"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

var fixed = flag.Bool("fixed", false, "use the alternative code path")

const flushEvery = 2 * time.Millisecond

type tunnel struct {
	in      chan []byte
	pending []byte
	sent    *atomic.Int64
}

func (t *tunnel) flush() {
	if len(t.pending) == 0 {
		return
	}
	t.sent.Add(int64(len(t.pending)))
	t.pending = t.pending[:0]
}

// run coalesces frames and sends them on.
func (t *tunnel) run(ctx context.Context) {
	defer t.flush()
	var due <-chan time.Time
	if !*fixed {
		ticker := time.NewTicker(flushEvery)
		defer ticker.Stop()
		due = ticker.C
	}
	for {
		select {
		case frame, ok := <-t.in:
			if !ok {
				return
			}
			if *fixed && len(t.pending) == 0 {
				due = time.After(flushEvery)
			}
			t.pending = append(t.pending, frame...)
		case <-due:
			t.flush()
		case <-ctx.Done():
			return
		}
	}
}

func main() {
	flag.Parse()
	ctx := context.Background()
	var sent atomic.Int64
	var wg sync.WaitGroup
	tunnels := make([]*tunnel, 1200)
	for i := range tunnels {
		t := &tunnel{in: make(chan []byte, 8), sent: &sent}
		tunnels[i] = t
		wg.Go(func() { t.run(ctx) })
	}

	frame := make([]byte, 180)
	traffic := time.NewTicker(20 * time.Millisecond)
	defer traffic.Stop()
	for round := range 80 {
		<-traffic.C
		for i := range 10 {
			tunnels[(round*37+i*101)%len(tunnels)].in <- frame
		}
	}
	for _, t := range tunnels {
		close(t.in)
	}
	wg.Wait()
	fmt.Println("bytes forwarded", sent.Load())
}
