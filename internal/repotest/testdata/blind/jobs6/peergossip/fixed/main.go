// Peergossip drops duplicate announcements from short-lived peers.
package main

import (
	"context"
	"fmt"
	"log"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

type peer struct {
	id   int
	seen *lru.Cache[int, struct{}]
}

func newPeer(id int) *peer {
	seen, err := lru.New[int, struct{}](128)
	if err != nil {
		log.Fatal(err)
	}
	return &peer{id: id, seen: seen}
}

func (p *peer) close() { p.seen.Purge() }

// exchange reads the peer's announcements and counts the new ones.
func (p *peer) exchange() int {
	time.Sleep(5 * time.Millisecond) // handshake and transfer
	fresh := 0
	for i := range 50 {
		msg := (p.id + i*i) % 40
		if !p.seen.Contains(msg) {
			p.seen.Add(msg, struct{}{})
			fresh++
		}
	}
	return fresh
}

func discover(ctx context.Context, out chan<- int) {
	defer close(out)
	tick := time.NewTicker(20 * time.Millisecond)
	defer tick.Stop()
	for round := range 70 {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		for i := range 16 {
			out <- round*16 + i
		}
	}
}

// reportProgress logs the running total until ctx ends.
func reportProgress(ctx context.Context, n *atomic.Int64) {
	tick := time.NewTicker(400 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			log.Printf("%d peers served", n.Load())
		}
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	var served atomic.Int64
	go reportProgress(ctx, &served)
	found := make(chan int, 16)
	go discover(ctx, found)
	var fresh atomic.Int64
	var wg sync.WaitGroup
	for id := range found {
		wg.Go(func() {
			p := newPeer(id)
			defer p.close()
			fresh.Add(int64(p.exchange()))
			served.Add(1)
		})
	}
	wg.Wait()
	fmt.Println("peers", served.Load(), "announcements", fresh.Load())
}
