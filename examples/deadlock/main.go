// Command deadlock verifies a tree of packages. A worker that has checked a
// package queues its dependencies for the same pool.
//
// Fault: the workers are the only readers of the bounded queue they write to.
// Once it is full they all block on a send, and the runtime ends the program.
//
// Repair (-fixed): each package is queued once, so a queue with room for all
// of them can never block a sender.
package main

import (
	"crypto/sha512"
	"encoding/binary"
	"flag"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

type verifier struct {
	packages int64
	found    atomic.Int64
	queue    chan int64
	pending  sync.WaitGroup
	checksum atomic.Uint64
}

// enqueueNext stands in for following one line of a manifest.
func (v *verifier) enqueueNext() {
	if id := v.found.Add(1); id <= v.packages {
		v.pending.Add(1)
		v.queue <- id
	}
}

func (v *verifier) work() {
	archive := make([]byte, 2<<20) // stands in for a package's contents
	for id := range v.queue {
		binary.BigEndian.PutUint64(archive, uint64(id))
		digest := sha512.Sum512(archive)
		v.checksum.Add(binary.BigEndian.Uint64(digest[:]))
		dependencies := 1 + id%2
		for range dependencies {
			v.enqueueNext()
		}
		v.pending.Done()
	}
}

func main() {
	fixed := flag.Bool("fixed", false, "make the queue large enough for every package")
	flag.Parse()

	workers := int64(runtime.GOMAXPROCS(0))
	v := &verifier{packages: 300 * workers}
	capacity := 90 * workers
	if *fixed {
		capacity = v.packages
	}
	v.queue = make(chan int64, capacity)

	start := time.Now()
	for range workers {
		go v.work()
	}
	v.enqueueNext()
	v.pending.Wait()
	close(v.queue)
	fmt.Printf("checksum=%x wall=%dms\n", v.checksum.Load(), time.Since(start).Milliseconds())
}
