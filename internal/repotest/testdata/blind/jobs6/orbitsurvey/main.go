// Orbitsurvey measures Collatz orbit lengths and logs its memory use.
package main

import (
	"context"
	"fmt"
	"log"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

type survey struct {
	mu             sync.Mutex
	longest, start int
}

func (s *survey) record(start, length int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if length > s.longest || length == s.longest && start < s.start {
		s.longest, s.start = length, start
	}
}

func scan(from, to int) (start, longest int) {
	for n := from; n < to; n++ {
		steps := 0
		for v := n; v > 1; steps++ {
			if v%2 == 0 {
				v /= 2
			} else {
				v = 3*v + 1
			}
		}
		if steps > longest {
			start, longest = n, steps
		}
	}
	return start, longest
}

func metrics(ctx context.Context) {
	tick := time.NewTicker(200 * time.Millisecond)
	defer tick.Stop()
	var m runtime.MemStats
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			runtime.ReadMemStats(&m)
			log.Printf("heap %d KiB", m.HeapAlloc>>10)
		}
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	go metrics(ctx)
	const span, spans = 10_000, 900
	var s survey
	var next atomic.Int64
	var wg sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		wg.Go(func() {
			for i := int(next.Add(1)); i <= spans; i = int(next.Add(1)) {
				s.record(scan((i-1)*span, i*span))
			}
		})
	}
	wg.Wait()
	fmt.Println("start", s.start, "steps", s.longest)
}
