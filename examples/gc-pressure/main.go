// Command gc-pressure finds the busiest client in each window of an access log,
// on a server that also keeps a large table of accounts in memory.
//
// Fault: every window allocates a fresh table of counters. The garbage starts
// collection after collection, and each one must mark all the accounts again.
//
// Repair (-fixed): each worker clears and reuses one table.
package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

const clients, windowsPerWorker, linesPerWindow = 1 << 16, 1700, 60_000

type account struct {
	name  string
	plan  *string
	quota int
}

func loadAccounts() []*account {
	plan := "standard"
	accounts := make([]*account, clients)
	for i := range accounts {
		accounts[i] = &account{"client-" + strconv.Itoa(i), &plan, i % 1000}
	}
	return accounts
}

// busiest returns the client with the most lines. hits must be all zero.
func busiest(window int, hits []uint32) (top int) {
	lines := rand.NewPCG(uint64(window), 7) // stands in for reading the log
	for range linesPerWindow {
		client := int(lines.Uint64() % clients)
		hits[client]++
		if hits[client] > hits[top] {
			top = client
		}
	}
	return top
}

func scanFresh(first int, accounts []*account) (quota int) {
	for window := range windowsPerWorker {
		hits := make([]uint32, len(accounts))
		quota += accounts[busiest(first+window, hits)].quota
	}
	return quota
}

func scanReusing(first int, accounts []*account) (quota int) {
	hits := make([]uint32, len(accounts))
	for window := range windowsPerWorker {
		clear(hits)
		quota += accounts[busiest(first+window, hits)].quota
	}
	return quota
}

func main() {
	fixed := flag.Bool("fixed", false, "reuse the counters")
	flag.Parse()

	scan := scanFresh
	if *fixed {
		scan = scanReusing
	}
	accounts := loadAccounts()

	start := time.Now()
	var checksum atomic.Int64
	var wg sync.WaitGroup
	for worker := range runtime.GOMAXPROCS(0) {
		wg.Go(func() { checksum.Add(int64(scan(worker*windowsPerWorker, accounts))) })
	}
	wg.Wait()
	fmt.Printf("checksum=%x wall=%dms\n", checksum.Load(), time.Since(start).Milliseconds())
}
