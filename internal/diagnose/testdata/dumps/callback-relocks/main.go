package main

import (
	"fmt"
	"net/http"
	"sync"

	"example.com/dumps/drive"
)

type cache[V any] struct {
	mu      sync.Mutex
	items   map[string]V
	onEvict []func(key string)
}

func (c *cache[V]) size() int {
	c.mu.Lock() // root
	defer c.mu.Unlock()
	return len(c.items)
}

func (c *cache[V]) set(key string, value V) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for old := range c.items {
		if len(c.items) >= 2 {
			delete(c.items, old)
			for _, notify := range c.onEvict {
				notify(old) // root
			}
		}
	}
	c.items[key] = value
}

func main() {
	c := &cache[int]{items: map[string]int{}}
	var gauge int
	c.onEvict = append(c.onEvict, func(string) {
		gauge = c.size() // root
	})
	drive.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.set(r.URL.Path, 1)
		fmt.Fprint(w, gauge)
	}), "/a", "/b", "/c")
}
