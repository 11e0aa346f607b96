// Primecensus counts primes and reports its progress to a monitor.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v4"
)

const (
	limit = 7_000_000
	span  = 20_000
)

type census struct {
	next, found atomic.Int64
}

func prime(n uint32) bool {
	if n < 4 || n%2 == 0 {
		return n == 2 || n == 3
	}
	for d := uint32(3); d*d <= n; d += 2 {
		if n%d == 0 {
			return false
		}
	}
	return true
}

func (c *census) work() {
	for end := c.next.Add(span); end <= limit; end = c.next.Add(span) {
		var found int64
		for n := end - span; n < end; n++ {
			if prime(uint32(n)) {
				found++
			}
		}
		c.found.Add(found)
	}
}

type monitor struct{ attempts int }

func (m *monitor) register() error {
	if m.attempts++; m.attempts < 4 {
		return errors.New("monitor is starting")
	}
	return nil
}

// report registers with the monitor, then sends progress until ctx ends.
func (c *census) report(ctx context.Context, m *monitor) {
	policy := backoff.NewExponentialBackOff(backoff.WithInitialInterval(100 * time.Millisecond))
	if backoff.Retry(m.register, backoff.WithContext(policy, ctx)) != nil {
		return
	}
	tick := time.NewTicker(250 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-tick.C:
			var mem runtime.MemStats
			runtime.ReadMemStats(&mem)
			fmt.Fprintf(os.Stderr, "at %d, heap %d KiB\n", c.next.Load(), mem.HeapAlloc>>10)
		case <-ctx.Done():
			return
		}
	}
}

func main() {
	ctx, cancel := context.WithCancel(context.Background())
	var c census
	var background, workers sync.WaitGroup
	background.Go(func() { c.report(ctx, &monitor{}) })
	for range runtime.GOMAXPROCS(0) {
		workers.Go(c.work)
	}
	workers.Wait()
	cancel()
	background.Wait()
	fmt.Println("primes", c.found.Load())
}
