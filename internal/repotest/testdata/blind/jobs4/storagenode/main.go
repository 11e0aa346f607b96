// Storagenode answers lookups while it verifies its segments.
package main

import (
	"crypto/sha512"
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

var fixed = flag.Bool("fixed", false, "use the alternative code path")

type node struct {
	page   []byte
	index  map[int]int
	digest atomic.Uint64
}

func (n *node) verify(segment int) {
	h := sha512.New()
	fmt.Fprint(h, segment)
	for range 500 {
		h.Write(n.page)
	}
	n.digest.Add(uint64(h.Sum(nil)[0]))
}

// scrub verifies all segments.
func (n *node) scrub(segments int) {
	workers := segments
	if *fixed {
		workers = max(1, runtime.GOMAXPROCS(0)-1)
	}
	var wg sync.WaitGroup
	for w := range workers {
		wg.Go(func() {
			for s := w; s < segments; s += workers {
				n.verify(s)
			}
		})
	}
	wg.Wait()
}

type lookup struct {
	key int
	due time.Time
}

func (n *node) serve(in <-chan lookup) (sum int, latencies []time.Duration) {
	for req := range in {
		sum += n.index[req.key]
		latencies = append(latencies, time.Since(req.due))
	}
	return sum, latencies
}

// clients issues a lookup every five milliseconds.
func clients(out chan<- lookup, total int) {
	defer close(out)
	start := time.Now()
	for i := range total {
		due := start.Add(time.Duration(i) * 5 * time.Millisecond)
		time.Sleep(time.Until(due))
		out <- lookup{key: i % 100, due: due}
	}
}

func main() {
	flag.Parse()
	n := &node{page: make([]byte, 64<<10), index: map[int]int{}}
	for k := range 100 {
		n.index[k] = k * k
	}
	requests := make(chan lookup, 64)
	var wg sync.WaitGroup
	wg.Go(func() { clients(requests, 300) })
	wg.Go(func() { n.scrub(32) })
	sum, latencies := n.serve(requests)
	wg.Wait()

	slices.Sort(latencies)
	fmt.Println("lookups", sum, "digest", n.digest.Load())
	fmt.Fprintln(os.Stderr, "p99_us", latencies[len(latencies)*99/100].Microseconds())
}
