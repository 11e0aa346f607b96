// Command timer-wait applies a list of migrations in order. Each runs in the background.
//
// Fault: it checks every 40 ms whether a migration has finished, and they take
// about 5 ms. So most of the run is the rest of a sleep.
//
// Repair (-fixed): wait on a channel that is closed when the migration ends.
package main

import (
	"crypto/sha512"
	"flag"
	"fmt"
	"sync/atomic"
	"time"
)

const migrations, tableSize, checkEvery = 30, 4 << 20, 40 * time.Millisecond

type migration struct {
	finished atomic.Bool
	done     chan struct{}
}

func startMigration(table []byte) *migration {
	m := &migration{done: make(chan struct{})}
	go func() {
		digest := sha512.Sum512(table) // stands in for rewriting the table
		copy(table, digest[:])
		m.finished.Store(true)
		close(m.done)
	}()
	return m
}

func (m *migration) poll() {
	for !m.finished.Load() {
		time.Sleep(checkEvery)
	}
}

func (m *migration) wait() { <-m.done }

func main() {
	fixed := flag.Bool("fixed", false, "wait on a channel")
	flag.Parse()

	await := (*migration).poll
	if *fixed {
		await = (*migration).wait
	}

	start := time.Now()
	table := make([]byte, tableSize)
	for range migrations {
		await(startMigration(table))
	}
	fmt.Printf("checksum=%x wall=%dms\n", table[:4], time.Since(start).Milliseconds())
}
