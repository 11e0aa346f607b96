// Rangenode serves point reads for a set of ranges and keeps a diagnostics record.
package main

import (
	"context"
	"flag"
	"fmt"
	"hash/fnv"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/rcrowley/go-metrics"
)

var fixed = flag.Bool("fixed", false, "use the revised code path")

type read struct {
	key   string
	reply chan uint64
}

type replica struct{ inbox chan read }

func (r *replica) serve() {
	for req := range r.inbox {
		h := fnv.New64a()
		h.Write([]byte(req.key))
		req.reply <- h.Sum64()
	}
}

type diagnostics struct {
	goroutines metrics.Gauge
	scratch    []byte
	last       []byte
}

func (d *diagnostics) collect() {
	d.goroutines.Update(int64(runtime.NumGoroutine()))
	if !*fixed {
		d.last = d.scratch[:runtime.Stack(d.scratch, true)]
	}
}

func (d *diagnostics) loop(ctx context.Context) {
	t := time.NewTicker(120 * time.Millisecond)
	defer t.Stop()
	for {
		select {
		case <-t.C:
			d.collect()
		case <-ctx.Done():
			return
		}
	}
}

func main() {
	flag.Parse()
	var wg sync.WaitGroup
	replicas := make([]*replica, 6000)
	for i := range replicas {
		replicas[i] = &replica{inbox: make(chan read, 1)}
		wg.Go(replicas[i].serve)
	}
	ctx, stop := context.WithCancel(context.Background())
	diag := &diagnostics{
		goroutines: metrics.GetOrRegisterGauge("goroutines", nil),
		scratch:    make([]byte, 8<<20),
	}
	wg.Go(func() { diag.loop(ctx) })

	// Reads arrive at 500 a second.
	reads := metrics.GetOrRegisterCounter("reads", nil)
	var latency []time.Duration
	reply := make(chan uint64, 1)
	start := time.Now()
	for i := range 750 {
		due := start.Add(time.Duration(i) * 2 * time.Millisecond)
		time.Sleep(time.Until(due))
		replicas[i*31%len(replicas)].inbox <- read{fmt.Sprint("row/", i), reply}
		<-reply
		reads.Inc(1)
		latency = append(latency, time.Since(due))
	}
	stop()
	for _, r := range replicas {
		close(r.inbox)
	}
	wg.Wait()
	slices.Sort(latency)
	fmt.Printf("reads=%d p50=%v p99=%v\n", reads.Count(), latency[len(latency)/2], latency[len(latency)*99/100])
}
