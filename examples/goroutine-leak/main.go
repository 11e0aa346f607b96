// Command goroutine-leak resolves names by asking three mirrors at once and
// taking the first answer.
//
// Fault: the answers channel is unbuffered and is read once, so the two slower
// goroutines of every query block on their send for ever.
//
// Repair (-fixed): answer through a chans.Reply, which takes the first answer and
// refuses the rest without blocking. A buffer for every answer would do too.
package main

import (
	"context"
	"flag"
	"fmt"
	"hash/crc32"
	"log"
	"runtime"
	"time"

	"github.com/schedscope/schedscope/kit/chans"
)

const queries = 240

type mirror struct{ delay time.Duration }

func (m mirror) lookup(name string) uint32 {
	time.Sleep(m.delay) // stands in for the mirror's response time
	return crc32.ChecksumIEEE([]byte(name))
}

type resolver struct {
	mirrors []mirror
	replies chans.ReplyPool[uint32]
}

func (r *resolver) resolve(name string) uint32 {
	answers := make(chan uint32)
	for _, m := range r.mirrors {
		go func() {
			answers <- m.lookup(name)
		}()
	}
	return <-answers
}

func (r *resolver) resolveFirst(name string) uint32 {
	reply := r.replies.Get()
	for _, m := range r.mirrors {
		go func() { reply.Send(m.lookup(name)) }()
	}
	answer, err := reply.Wait(context.Background(), time.Minute)
	if err != nil {
		log.Fatal(err)
	}
	return answer
}

func main() {
	fixed := flag.Bool("fixed", false, "refuse the late answers")
	flag.Parse()

	r := &resolver{mirrors: []mirror{
		{8 * time.Millisecond},
		{12 * time.Millisecond},
		{20 * time.Millisecond},
	}}
	resolve := r.resolve
	if *fixed {
		resolve = r.resolveFirst
	}

	// Queries arrive at a steady rate, and none waits for the one before it.
	results := make(chan uint32, queries)
	for i := range queries {
		time.Sleep(5 * time.Millisecond)
		go func() { results <- resolve(fmt.Sprintf("host%d.example", i)) }()
	}
	var checksum uint32
	for range queries {
		checksum += <-results
	}
	fmt.Printf("checksum=%x goroutines=%d\n", checksum, runtime.NumGoroutine())
}
