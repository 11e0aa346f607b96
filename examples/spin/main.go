// Command spin keeps replicas in step with a journal that commits an entry
// every few milliseconds.
//
// Fault: each replica polls the commit index and calls runtime.Gosched between
// polls. Yielding is not sleeping, so an idle replica burns a whole core.
//
// Repair (-fixed): replicas sleep on a sync.Cond that each commit signals.
package main

import (
	"flag"
	"fmt"
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"
)

const entries, replicas = 120, 2

type journal struct {
	values    [entries]uint64
	committed atomic.Int64
	advanced  *sync.Cond
}

func (j *journal) commit(index int64, value uint64) {
	j.advanced.L.Lock()
	defer j.advanced.L.Unlock()
	j.values[index] = value
	j.committed.Store(index + 1)
	j.advanced.Broadcast()
}

func (j *journal) pollFor(index int64) uint64 {
	for j.committed.Load() <= index {
		runtime.Gosched()
	}
	return j.values[index]
}

func (j *journal) waitFor(index int64) uint64 {
	j.advanced.L.Lock()
	defer j.advanced.L.Unlock()
	for j.committed.Load() <= index {
		j.advanced.Wait()
	}
	return j.values[index]
}

func cpuSeconds() float64 {
	runtime.GC() // the runtime updates its CPU totals only when it collects
	sample := []metrics.Sample{{Name: "/cpu/classes/user:cpu-seconds"}}
	metrics.Read(sample)
	return sample[0].Value.Float64()
}

func main() {
	fixed := flag.Bool("fixed", false, "sleep on a condition variable")
	flag.Parse()

	j := &journal{advanced: sync.NewCond(new(sync.Mutex))}
	read := j.pollFor
	if *fixed {
		read = j.waitFor
	}

	var checksum atomic.Uint64
	var wg sync.WaitGroup
	for range replicas {
		wg.Go(func() {
			var state uint64
			for i := range int64(entries) {
				state = state*31 + read(i)
			}
			checksum.Add(state)
		})
	}
	for i := range int64(entries) {
		time.Sleep(10 * time.Millisecond) // stands in for the next client write
		j.commit(i, uint64(i*i))
	}
	wg.Wait()
	fmt.Printf("checksum=%x cpu=%.1fms\n", checksum.Load(), cpuSeconds()*1000)
}
