// Peerdedupe drops repeated announcements within each peer's short session.
package main

import (
	"context"
	"flag"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/golang-lru/v2/expirable"
)

var fixed = flag.Bool("fixed", false, "run the corrected variant")

type session struct {
	seen *expirable.LRU[int, bool]
}

func newSession() session {
	ttl := 10 * time.Minute
	if *fixed {
		ttl = 0
	}
	return session{expirable.NewLRU[int, bool](32, nil, ttl)}
}

func (s session) fresh(id int) bool {
	if s.seen.Contains(id) {
		return false
	}
	s.seen.Add(id, true)
	return true
}

// listen sleeps in place of reading a remote peer's announcements.
func listen(peer int) []int {
	time.Sleep(3 * time.Millisecond)
	ids := make([]int, 12)
	for i := range ids {
		ids[i] = (peer + i*i) % 9
	}
	return ids
}

func main() {
	flag.Parse()
	ctx, cancel := context.WithTimeout(context.Background(), 1300*time.Millisecond)
	defer cancel()
	var relayed atomic.Int64
	var wg sync.WaitGroup
	for port := range 3 {
		wg.Go(func() {
			for peer := port; ctx.Err() == nil; peer += 3 {
				s := newSession()
				for _, id := range listen(peer) {
					if s.fresh(id) {
						relayed.Add(1)
					}
				}
			}
		})
	}
	wg.Wait()
	fmt.Printf("goroutines=%d relayed=%d\n", runtime.NumGoroutine(), relayed.Load())
}
