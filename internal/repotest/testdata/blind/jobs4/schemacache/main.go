// Schemacache validates messages against schemas kept in a registry service.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

var fixed = flag.Bool("fixed", false, "use the alternative code path")

type cache[V any] struct {
	mu    sync.RWMutex
	items map[string]V
	load  func(string) (V, error)
}

func (c *cache[V]) peek(key string) (V, bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	v, ok := c.items[key]
	return v, ok
}

// Get returns the value for key, loading it on first use.
func (c *cache[V]) Get(key string) (V, error) {
	if v, ok := c.peek(key); ok {
		return v, nil
	}
	if *fixed {
		v, err := c.load(key)
		if err == nil {
			c.mu.Lock()
			c.items[key] = v
			c.mu.Unlock()
		}
		return v, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if v, ok := c.items[key]; ok {
		return v, nil
	}
	v, err := c.load(key)
	if err == nil {
		c.items[key] = v
	}
	return v, err
}

type registry struct {
	base   string
	client *http.Client
}

func (r registry) fetch(name string) ([]byte, error) {
	resp, err := r.client.Get(r.base + "/schemas/" + name)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	return io.ReadAll(resp.Body)
}

func main() {
	flag.Parse()
	srv := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(12 * time.Millisecond)
		fmt.Fprintf(w, `{"id":%q,"type":"record"}`, r.URL.Path)
	}))
	defer srv.Close()

	reg := registry{srv.URL, &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 32}}}
	schemas := &cache[[]byte]{items: map[string][]byte{}, load: reg.fetch}
	var checked atomic.Int64
	var g errgroup.Group
	for topic := range 24 {
		g.Go(func() error {
			for msg := range 200 {
				s, err := schemas.Get(fmt.Sprintf("topic%d-v%d", topic, msg/40))
				if err != nil {
					return err
				}
				checked.Add(int64(len(s)))
			}
			return nil
		})
	}
	if err := g.Wait(); err != nil {
		log.Fatal(err)
	}
	fmt.Println("checked", checked.Load())
}
