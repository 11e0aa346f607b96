// Command partial-deadlock serves reads while two background jobs keep a cache and its index in order.
//
// Fault: eviction locks the cache and then the index, and compaction locks them
// the other way round. Both jobs stop for good. The reads need neither lock, so
// the program runs on, and the runtime reports nothing.
//
// Repair (-fixed): compaction takes the locks in the same order as eviction.
package main

import (
	"crypto/sha512"
	"flag"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

const reads, readEvery, jobEvery, scanTime = 250, 10 * time.Millisecond, 100 * time.Millisecond, 5 * time.Millisecond

type store struct {
	cache, index sync.Mutex
	jobsDone     atomic.Int64
}

func (s *store) evict() {
	s.cache.Lock()
	defer s.cache.Unlock()
	time.Sleep(scanTime) // stands in for choosing entries
	s.index.Lock()
	defer s.index.Unlock()
	s.jobsDone.Add(1)
}

func (s *store) compact() {
	s.index.Lock()
	defer s.index.Unlock()
	time.Sleep(scanTime) // stands in for finding gaps
	s.cache.Lock()
	defer s.cache.Unlock()
	s.jobsDone.Add(1)
}

func (s *store) compactInOrder() {
	s.cache.Lock()
	defer s.cache.Unlock()
	s.index.Lock()
	defer s.index.Unlock()
	time.Sleep(scanTime)
	s.jobsDone.Add(1)
}

func repeat(job func()) {
	for range time.Tick(jobEvery) {
		job()
	}
}

func main() {
	fixed := flag.Bool("fixed", false, "take the locks in one order")
	flag.Parse()

	s := new(store)
	compact := s.compact
	if *fixed {
		compact = s.compactInOrder
	}
	go repeat(s.evict)
	go repeat(compact)

	page := make([]byte, 1<<20)
	requests := time.Tick(readEvery) // stands in for clients
	for range reads {
		<-requests
		digest := sha512.Sum512(page)
		copy(page, digest[:])
	}
	fmt.Printf("checksum=%x jobs=%d\n", page[:4], s.jobsDone.Load())
}
