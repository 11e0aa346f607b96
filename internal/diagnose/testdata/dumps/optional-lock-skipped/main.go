package main

import (
	"net/http"
	"sync"

	"example.com/dumps/drive"
)

type counters struct {
	mu     sync.Mutex
	shared bool
	counts map[string]int
}

func (c *counters) lock() {
	if !c.shared {
		return
	}
	c.mu.Lock()
}

func (c *counters) unlock() {
	if c.shared {
		c.mu.Unlock()
	}
}

func (c *counters) add(name string) {
	c.lock()
	if c.counts[name] >= 3 {
		return // root
	}
	c.counts[name]++
	c.unlock()
}

func main() {
	c := &counters{shared: true, counts: map[string]int{}}
	drive.Serve(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { c.add(r.URL.Path) }), "/a", "/b")
}
