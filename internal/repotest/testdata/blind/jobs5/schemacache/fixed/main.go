// Schemacache decodes messages whose schemas live in a registry.
package main

import (
	"fmt"
	"log"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

type Cache[K comparable, V any] struct {
	mu    sync.Mutex
	items map[K]V
	load  func(K) (V, error)
}

func NewCache[K comparable, V any](load func(K) (V, error)) *Cache[K, V] {
	return &Cache[K, V]{items: map[K]V{}, load: load}
}

func (c *Cache[K, V]) Get(key K) (V, error) {
	c.mu.Lock()
	v, ok := c.items[key]
	c.mu.Unlock()
	if ok {
		return v, nil
	}
	v, err := c.load(key)
	if err == nil {
		c.mu.Lock()
		c.items[key] = v
		c.mu.Unlock()
	}
	return v, err
}

type Schema struct{ Fields int }

// fetchSchema stands in for the registry.
func fetchSchema(id int) (Schema, error) {
	if id < 0 {
		return Schema{}, fmt.Errorf("no schema %d", id)
	}
	time.Sleep(7 * time.Millisecond)
	return Schema{Fields: 3 + id%17}, nil
}

func consume(schemas *Cache[int, Schema], partition int) (fields int, err error) {
	for offset := range 600 {
		s, err := schemas.Get(partition*100 + offset/40)
		if err != nil {
			return 0, err
		}
		fields += s.Fields
	}
	return fields, nil
}

func main() {
	schemas := NewCache(fetchSchema)
	var total atomic.Int64
	var g errgroup.Group
	for partition := range 14 {
		g.Go(func() error {
			n, err := consume(schemas, partition)
			total.Add(int64(n))
			return err
		})
	}
	if err := g.Wait(); err != nil {
		log.Fatal(err)
	}
	fmt.Println("fields decoded:", total.Load())
}
