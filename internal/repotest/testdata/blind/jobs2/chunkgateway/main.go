// Chunkgateway answers range queries from a local LRU in front of a remote cache.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

var fixed = flag.Bool("fixed", false, "use the revised code path")

type tieredCache struct {
	remote string
	client *http.Client

	mtx    sync.Mutex
	local  *simplelru.LRU[int, []byte]
	misses int
}

func (c *tieredCache) fetch(id int) ([]byte, error) {
	resp, err := c.client.Get(fmt.Sprintf("%s/chunks/%d", c.remote, id))
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	return io.ReadAll(resp.Body)
}

func (c *tieredCache) Chunk(id int) (data []byte, err error) {
	c.mtx.Lock()
	defer c.mtx.Unlock()
	if hit, ok := c.local.Get(id); ok {
		return hit, nil
	}
	c.misses++
	if *fixed {
		c.mtx.Unlock()
		data, err = c.fetch(id)
		c.mtx.Lock()
	} else {
		data, err = c.fetch(id)
	}
	if err == nil {
		c.local.Add(id, data)
	}
	return data, err
}

func main() {
	flag.Parse()
	// Stand-in for the remote cache, in this process on 127.0.0.1.
	remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(3 * time.Millisecond)
		io.WriteString(w, strings.Repeat(r.URL.Path, 64))
	}))
	defer remote.Close()
	local, err := simplelru.NewLRU[int, []byte](512, nil)
	if err != nil {
		log.Fatal(err)
	}
	cache := &tieredCache{
		remote: remote.URL,
		client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16}},
		local:  local,
	}

	start := time.Now()
	var served atomic.Int64
	var wg sync.WaitGroup
	for q := range 16 {
		wg.Go(func() {
			r := rand.New(rand.NewSource(int64(q)))
			for range 120 {
				id := r.Intn(40)
				if r.Intn(5) == 0 {
					id = r.Intn(100000)
				}
				data, err := cache.Chunk(id)
				if err != nil {
					log.Fatal(err)
				}
				served.Add(int64(len(data)))
			}
		})
	}
	wg.Wait()
	fmt.Printf("bytes=%d misses=%d elapsed=%v\n", served.Load(), cache.misses, time.Since(start))
}
