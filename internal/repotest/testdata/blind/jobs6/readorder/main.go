// Readorder sorts queued block reads into runs before they go to the disk.
package main

import (
	"context"
	"fmt"
	"log"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const window = 16

type scheduler struct {
	pending []int64
	sum     uint64
	served  *atomic.Int64
}

func (s *scheduler) flush() {
	slices.Sort(s.pending)
	for _, off := range s.pending {
		s.sum += uint64(off)
	}
	s.served.Add(int64(len(s.pending)))
	s.pending = s.pending[:0]
}

func (s *scheduler) loop(in <-chan int64) {
	for {
		select {
		case off, ok := <-in:
			if !ok {
				s.flush()
				return
			}
			s.pending = append(s.pending, off)
			if len(s.pending) == window {
				s.flush()
			}
		case <-time.After(500 * time.Millisecond):
			s.flush()
		}
	}
}

func submit(ctx context.Context, volume int, out chan<- int64) {
	defer close(out)
	for i := range 3_800_000 {
		if i%4096 == 0 && ctx.Err() != nil {
			return
		}
		out <- int64((i^5)+volume) * 4096
	}
}

// reportProgress logs the running total until ctx ends.
func reportProgress(ctx context.Context, n *atomic.Int64) {
	tick := time.NewTicker(250 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			log.Printf("%d reads served", n.Load())
		}
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	var served atomic.Int64
	go reportProgress(ctx, &served)
	var sum atomic.Uint64
	var wg sync.WaitGroup
	for volume := range 2 {
		requests := make(chan int64, 4096)
		go submit(ctx, volume, requests)
		wg.Go(func() {
			s := &scheduler{served: &served}
			s.loop(requests)
			sum.Add(s.sum)
		})
	}
	wg.Wait()
	fmt.Println("reads", served.Load(), "offset sum", sum.Load())
}
