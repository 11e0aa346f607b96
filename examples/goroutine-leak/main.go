// Command goroutine-leak resolves names by asking three mirrors at once and
// taking the first answer.
//
// Fault: the answers channel is unbuffered and is read once, so the two slower
// goroutines of every query block on their send for ever.
//
// Repair (-fixed): give the channel room for every answer.
package main

import (
	"flag"
	"fmt"
	"hash/crc32"
	"runtime"
	"time"
)

const queries = 240

type mirror struct{ delay time.Duration }

func (m mirror) lookup(name string) uint32 {
	time.Sleep(m.delay) // stands in for the mirror's response time
	return crc32.ChecksumIEEE([]byte(name))
}

type resolver struct {
	mirrors []mirror
	buffer  int
}

func (r *resolver) resolve(name string) uint32 {
	answers := make(chan uint32, r.buffer)
	for _, m := range r.mirrors {
		go func() {
			answers <- m.lookup(name)
		}()
	}
	return <-answers
}

func main() {
	fixed := flag.Bool("fixed", false, "buffer the answers")
	flag.Parse()

	r := &resolver{mirrors: []mirror{
		{8 * time.Millisecond},
		{12 * time.Millisecond},
		{20 * time.Millisecond},
	}}
	if *fixed {
		r.buffer = len(r.mirrors)
	}

	// Queries arrive at a steady rate, and none waits for the one before it.
	results := make(chan uint32, queries)
	for i := range queries {
		time.Sleep(5 * time.Millisecond)
		go func() { results <- r.resolve(fmt.Sprintf("host%d.example", i)) }()
	}
	var checksum uint32
	for range queries {
		checksum += <-results
	}
	fmt.Printf("checksum=%x goroutines=%d\n", checksum, runtime.NumGoroutine())
}
