// Topologyagent answers probes while it reports on a host's containers.
package main

import (
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"strconv"
	"sync"
	"time"
)

type Registry struct {
	mu     sync.RWMutex
	images map[int]string
}

func (r *Registry) Add(id int, image string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.images[id] = image
}

func (r *Registry) Len() int {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return len(r.images)
}

func (r *Registry) Report(w io.Writer) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	for id, image := range r.images {
		fmt.Fprintln(w, id, image)
	}
	fmt.Fprintln(w, "load", hostLoad())
	fmt.Fprintln(w, "total", len(r.images))
}

// hostLoad stands in for a call to the container runtime.
func hostLoad() int {
	time.Sleep(15 * time.Millisecond)
	return 3
}

func every(ctx context.Context, d time.Duration, fn func(n int)) {
	tick := time.NewTicker(d)
	defer tick.Stop()
	for n := 0; ; n++ {
		select {
		case <-tick.C:
			fn(n)
		case <-ctx.Done():
			return
		}
	}
}

func main() {
	reg := &Registry{images: map[int]string{}}
	ctx, stop := context.WithCancel(context.Background())
	var wg sync.WaitGroup
	wg.Go(func() { every(ctx, 10*time.Millisecond, func(n int) { reg.Add(n, "web") }) })
	wg.Go(func() { every(ctx, 50*time.Millisecond, func(int) { reg.Report(io.Discard) }) })

	var sum uint32
	for probe := range 100 {
		time.Sleep(5 * time.Millisecond) // next probe arrives
		sum = crc32.Update(sum, crc32.IEEETable, []byte(strconv.Itoa(probe)))
	}

	stop()
	done := make(chan struct{})
	go func() {
		wg.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(1200 * time.Millisecond):
	}
	fmt.Printf("probes %08x\n", sum)
}
