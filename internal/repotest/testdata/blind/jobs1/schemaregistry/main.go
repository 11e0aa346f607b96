// schemaregistry resolves the schema named by each incoming telemetry batch.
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

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

var fixed = flag.Bool("fixed", false, "use the revised code")

type Provider struct {
	base   string
	client *http.Client

	mu    sync.Mutex
	cache *simplelru.LRU[string, string]
}

func (p *Provider) download(key string) (string, error) {
	resp, err := p.client.Get(p.base + "/schemas/" + key)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	b, err := io.ReadAll(resp.Body)
	return string(b), err
}

func (p *Provider) Schema(key string) (string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s, ok := p.cache.Get(key); ok {
		return s, nil
	}
	if *fixed {
		p.mu.Unlock()
	}
	s, err := p.download(key)
	if *fixed {
		p.mu.Lock()
	}
	if err == nil {
		p.cache.Add(key, s)
	}
	return s, err
}

func main() {
	flag.Parse()
	// An in-process stand-in for the remote registry, on 127.0.0.1.
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(9 * time.Millisecond)
		fmt.Fprintf(w, "format: 1\nsource: %s\n", r.URL.Path)
	}))
	defer registry.Close()

	cache, err := simplelru.NewLRU[string, string](512, nil)
	if err != nil {
		log.Fatal(err)
	}
	p := &Provider{
		base:   registry.URL,
		client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16}},
		cache:  cache,
	}

	var resolved atomic.Int64
	var wg sync.WaitGroup
	start := time.Now()
	for receiver := range 10 {
		wg.Go(func() {
			for batch := range 300 {
				if _, err := p.Schema(fmt.Sprintf("team%d/1.%d", receiver, batch/20)); err != nil {
					log.Fatal(err)
				}
				resolved.Add(1)
			}
		})
	}
	wg.Wait()
	fmt.Printf("batches=%d schemas=%d elapsed=%v\n", resolved.Load(), cache.Len(), time.Since(start).Round(time.Millisecond))
}
