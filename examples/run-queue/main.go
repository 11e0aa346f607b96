// Command run-queue is a game server that updates its rooms on every tick while
// a pool of workers generates terrain in the background.
//
// Fault: the pool is sized as if its work were I/O. The workers hold every P,
// and rooms that need microseconds wait for them to be preempted.
//
// Repair (-fixed): use par.For, with workers that leave one P for the rooms.
package main

import (
	"flag"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schedscope/schedscope/kit/par"
)

const rooms, ticks, tickEvery = 16, 60, 20 * time.Millisecond

// terrain returns how many cells of a chunk lie above sea level.
func terrain(chunk int) (land uint64) {
	for cell := range 600_000 {
		x, y := float64(chunk*1000+cell%1000), float64(cell/1000)
		if math.Sin(x/37)*math.Cos(y/23)+math.Sin((x+y)/11)/4 > 0 {
			land++
		}
	}
	return land
}

func generate(chunks, workers int) uint64 {
	var next, land atomic.Uint64
	var wg sync.WaitGroup
	for range workers {
		wg.Go(func() {
			for c := int(next.Add(1)); c <= chunks; c = int(next.Add(1)) {
				land.Add(terrain(c))
			}
		})
	}
	wg.Wait()
	return land.Load()
}

func generateBeside(chunks, workers int) uint64 {
	var land atomic.Uint64
	par.For(chunks, func(c int) { land.Add(terrain(c + 1)) }, par.Workers(workers))
	return land.Load()
}

// runRoom records how late each of the room's updates starts.
func runRoom(first time.Time, lateness []time.Duration) {
	for tick := range lateness {
		due := first.Add(time.Duration(tick) * tickEvery)
		time.Sleep(time.Until(due))
		lateness[tick] = time.Since(due)
	}
}

func main() {
	fixed := flag.Bool("fixed", false, "leave one P free of terrain workers")
	flag.Parse()

	procs := runtime.GOMAXPROCS(0)
	workers := 16 * procs
	run := generate
	if *fixed {
		run, workers = generateBeside, max(1, procs-1)
	}

	lateness := make([]time.Duration, rooms*ticks)
	first := time.Now().Add(tickEvery)
	var wg sync.WaitGroup
	for room := range slices.Chunk(lateness, ticks) {
		wg.Go(func() { runRoom(first, room) })
	}
	checksum := run(20*procs, workers)
	wg.Wait()

	slices.Sort(lateness)
	p99 := lateness[len(lateness)*99/100]
	fmt.Printf("checksum=%x p99=%.2fms\n", checksum, p99.Seconds()*1000)
}
