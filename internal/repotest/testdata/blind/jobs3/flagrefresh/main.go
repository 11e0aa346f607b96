// Flagrefresh ranks offers under settings that it re-reads now and then.
package main

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

type settings struct {
	version int
	weight  uint64
}

func follow(c *http.Client, url string, cur *atomic.Pointer[settings]) {
	for {
		time.Sleep(250 * time.Millisecond)
		resp, err := c.Get(url)
		must(err)
		body, err := io.ReadAll(resp.Body)
		must(err)
		resp.Body.Close()
		cur.Store(&settings{cur.Load().version + 1, uint64(len(body))})
	}
}

// rank stands for the arithmetic done on one item; its cost grows with n.
func rank(seed uint64, n int) uint64 {
	x := seed | 1
	for range n {
		x ^= x << 13
		x ^= x >> 7
		x ^= x << 17
	}
	return x
}

func main() {
	// A server on 127.0.0.1 stands in for the settings service.
	srv := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(15 * time.Millisecond)
		io.WriteString(w, "weight=high")
	}))
	var cur atomic.Pointer[settings]
	cur.Store(&settings{weight: 1})
	go follow(srv.Client(), srv.URL, &cur)
	var next, sum atomic.Uint64
	var wg sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		wg.Go(func() {
			for n := next.Add(1); n <= 2800; n = next.Add(1) {
				sum.Add(rank(n*cur.Load().weight, 500_000))
			}
		})
	}
	wg.Wait()
	fmt.Printf("version=%d sum=%x\n", cur.Load().version, sum.Load())
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
