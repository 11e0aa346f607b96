// Seriesdb answers last-value queries while it compacts its shards.
package main

import (
	"bufio"
	"flag"
	"fmt"
	"log"
	"net"
	"runtime"
	"slices"
	"sync"
	"time"
)

var fixed = flag.Bool("fixed", false, "use the revised code path")

type shard struct {
	seed   uint64
	points []uint64
	series int
}

func (s *shard) compact() {
	for range 14 {
		for i := range s.points {
			s.seed = s.seed*6364136223846793005 + 1442695040888963407
			s.points[i] = s.seed >> 44
		}
		slices.Sort(s.points)
		s.series += len(slices.Compact(s.points))
	}
}

func compactAll(shards []*shard) {
	limit := len(shards)
	if *fixed {
		limit = max(1, runtime.GOMAXPROCS(0)/2)
	}
	slots := make(chan struct{}, limit)
	var wg sync.WaitGroup
	for _, s := range shards {
		slots <- struct{}{}
		wg.Go(func() {
			defer func() { <-slots }()
			s.compact()
		})
	}
	wg.Wait()
}

func serveQueries(ln net.Listener) {
	c, err := ln.Accept()
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()
	for sc := bufio.NewScanner(c); sc.Scan(); {
		fmt.Fprintf(c, "%s %d\n", sc.Text(), len(sc.Text())*7)
	}
}

// dashboard is a stand-in for a remote client, in this process on 127.0.0.1.
func dashboard(addr string, stop <-chan struct{}) (latency []time.Duration) {
	c, err := net.Dial("tcp", addr)
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()
	r := bufio.NewReader(c)
	for i := 0; ; i++ {
		due := time.Now().Add(5 * time.Millisecond)
		time.Sleep(time.Until(due))
		fmt.Fprintf(c, "load.host%d\n", i%50)
		if _, err := r.ReadString('\n'); err != nil {
			log.Fatal(err)
		}
		latency = append(latency, time.Since(due))
		select {
		case <-stop:
			return latency
		default:
		}
	}
}

func main() {
	flag.Parse()
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	defer ln.Close()
	go serveQueries(ln)
	shards := make([]*shard, 20)
	for i := range shards {
		shards[i] = &shard{seed: uint64(i), points: make([]uint64, 100000)}
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		time.Sleep(50 * time.Millisecond)
		compactAll(shards)
	}()
	lat := dashboard(ln.Addr().String(), done)
	slices.Sort(lat)
	fmt.Printf("queries=%d p50=%v p99=%v\n", len(lat), lat[len(lat)/2], lat[len(lat)*99/100])
}
