// Turnstilecount tallies entries per gate in Redis.
package main

import (
	"flag"
	"fmt"
	"log"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/gomodule/redigo/redis"
)

var fixed = flag.Bool("fixed", false, "run the corrected variant")

type tally struct{ pool *redis.Pool }

func newTally(addr string) tally {
	p := &redis.Pool{
		MaxIdle:     16,
		IdleTimeout: 240,
		Dial:        func() (redis.Conn, error) { return redis.Dial("tcp", addr) },
	}
	if *fixed {
		p.IdleTimeout = 240 * time.Second
	}
	return tally{p}
}

func (t tally) enter(gate string) int {
	c := t.pool.Get()
	defer c.Close()
	n, err := redis.Int(c.Do("INCR", gate))
	must(err)
	return n
}

func main() {
	flag.Parse()
	// An in-process server on 127.0.0.1 stands in for Redis.
	srv, err := miniredis.Run()
	must(err)
	defer srv.Close()
	t := newTally(srv.Addr())
	defer t.pool.Close()
	var wg sync.WaitGroup
	var total atomic.Int64
	for g := range 4 {
		wg.Go(func() {
			last := 0
			for range 4500 {
				last = t.enter("gate" + strconv.Itoa(g))
			}
			total.Add(int64(last))
		})
	}
	wg.Wait()
	fmt.Printf("entries=%d\n", total.Load())
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
