// Geocodetwin resolves addresses, asking a second replica when the first is slow.
package main

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// replica waits in place of a call to a remote geocoder.
func replica(ctx context.Context, which, address int) (int, error) {
	d := time.Duration(5+address%4) * time.Millisecond
	if which == 0 && address%17 == 0 {
		d = 300 * time.Millisecond
	}
	t := time.NewTimer(d)
	defer t.Stop()
	select {
	case <-t.C:
		return address % 360, nil
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

func hedged[T any](after time.Duration, call func(context.Context, int) (T, error)) T {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	answers := make(chan T, 2)
	try := func(which int) {
		if v, err := call(ctx, which); err == nil {
			answers <- v
		}
	}
	go try(0)
	backup := time.AfterFunc(after, func() { try(1) })
	defer backup.Stop()
	return <-answers
}

func main() {
	var wg sync.WaitGroup
	var resolved, degrees atomic.Int64
	arrivals := time.NewTicker(4 * time.Millisecond)
	defer arrivals.Stop()
	for address := range 330 {
		<-arrivals.C
		wg.Go(func() {
			v := hedged(11*time.Millisecond, func(ctx context.Context, which int) (int, error) {
				return replica(ctx, which, address)
			})
			degrees.Add(int64(v))
			resolved.Add(1)
		})
	}
	wg.Wait()
	fmt.Printf("resolved=%d degrees=%d\n", resolved.Load(), degrees.Load())
}
