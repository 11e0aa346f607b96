package peers

import (
	"context"
	"math/rand/v2"
	"runtime"
	"runtime/metrics"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/sourcegraph/conc/iter"
	"golang.org/x/sync/errgroup"

	"github.com/schedscope/schedscope/kit/par"
)

// An item is some rounds of arithmetic, and the place for their result.
type item struct {
	rounds int
	result uint64
}

//go:noinline
func (it *item) run() {
	x := uint64(it.rounds) | 1
	for range it.rounds {
		x ^= x << 13
		x ^= x >> 7
		x ^= x << 17
	}
	it.result = x
}

// roundsPerSecond makes an item's length a time, on any machine.
var roundsPerSecond = sync.OnceValue(func() float64 {
	it := item{rounds: 1 << 20}
	best := time.Hour
	for range 20 {
		start := time.Now()
		it.run()
		best = min(best, time.Since(start))
	}
	return float64(it.rounds) / best.Seconds()
})

func itemsOf(n int, length func(i int) time.Duration) []item {
	items := make([]item, n)
	for i := range items {
		items[i].rounds = int(length(i).Seconds()*roundsPerSecond() + 0.5)
	}
	return items
}

func even(length time.Duration) func(int) time.Duration {
	return func(int) time.Duration { return length }
}

// slowWhere makes the chosen items 1,000 times slower than the rest.
func slowWhere(chosen func(i int) bool) func(int) time.Duration {
	return func(i int) time.Duration {
		if chosen(i) {
			return time.Millisecond
		}
		return time.Microsecond
	}
}

func withPar(items []item) { par.For(len(items), func(i int) { items[i].run() }) }

func withLoop(items []item) {
	for i := range items {
		items[i].run()
	}
}

func withConc(items []item) { iter.ForEach(items, func(it *item) { it.run() }) }

func withErrgroup(items []item) {
	var g errgroup.Group
	g.SetLimit(runtime.GOMAXPROCS(0))
	for i := range items {
		g.Go(func() error {
			items[i].run()
			return nil
		})
	}
	_ = g.Wait() // no item fails
}

func withChunks(items []item) {
	procs := runtime.GOMAXPROCS(0)
	var wg sync.WaitGroup
	for chunk := range slices.Chunk(items, (len(items)+procs-1)/procs) {
		wg.Go(func() { withLoop(chunk) })
	}
	wg.Wait()
}

func BenchmarkPar(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, work := range []struct {
		name  string
		items []item
	}{
		{"100000x30ns", itemsOf(100_000, even(30*time.Nanosecond))},
		{"1000x1us", itemsOf(1000, even(time.Microsecond))},
		{"100000x1us", itemsOf(100_000, even(time.Microsecond))},
		{"1000x100us", itemsOf(1000, even(100*time.Microsecond))},
		{"uneven-scattered", itemsOf(1000, slowWhere(func(int) bool { return rng.IntN(50) == 0 }))},
		{"uneven-first", itemsOf(1000, slowWhere(func(i int) bool { return i < 20 }))},
		{"uneven-last", itemsOf(1000, slowWhere(func(i int) bool { return i >= 980 }))},
		{"uneven-cluster", itemsOf(10_000, slowWhere(func(i int) bool { return i >= 3000 && i < 3020 }))},
		{"uneven-zipf", itemsOf(1000, func(i int) time.Duration { return 3 * time.Millisecond / time.Duration(i+1) })},
		{"2x10ms", itemsOf(2, even(10*time.Millisecond))},
		{"8x200us", itemsOf(8, even(200*time.Microsecond))},
	} {
		b.Run(work.name, func(b *testing.B) {
			race(b,
				entrant{"par", func() { withPar(work.items) }},
				entrant{"conc", func() { withConc(work.items) }},
				entrant{"errgroup", func() { withErrgroup(work.items) }},
				entrant{"chunks", func() { withChunks(work.items) }},
				entrant{"loop", func() { withLoop(work.items) }},
			)
		})
	}
}

func BenchmarkSmallJob(b *testing.B) {
	items := itemsOf(10, even(30*time.Nanosecond))
	for _, way := range []struct {
		name string
		run  func([]item)
	}{{"par", withPar}, {"conc", withConc}, {"errgroup", withErrgroup}, {"chunks", withChunks}, {"loop", withLoop}} {
		b.Run(way.name, func(b *testing.B) {
			b.ReportAllocs()
			before := goroutinesCreated()
			for b.Loop() {
				way.run(items)
			}
			b.ReportMetric(float64(goroutinesCreated()-before)/float64(b.N), "goroutines/op")
		})
	}
}

func goroutinesCreated() uint64 {
	sample := []metrics.Sample{{Name: "/sched/goroutines-created:goroutines"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// BenchmarkOverhead runs items that do nothing, and reports the CPU time of each.
func BenchmarkOverhead(b *testing.B) {
	const n = 1 << 20
	ctx, items := b.Context(), make([]byte, n)
	for _, form := range []entrant{
		{"For", func() { par.For(n, func(int) {}) }},
		{"Each", func() { par.Each(items, func(byte) {}) }},
		{"Map", func() { par.Map(items, func(v byte) byte { return v }) }},
		{"Chunks", func() { par.Chunks(n, func(int, int) {}) }},
		{"ForContext", func() { _ = par.ForContext(ctx, n, func(context.Context, int) error { return nil }) }},
		{"EachContext", func() { _ = par.EachContext(ctx, items, func(context.Context, byte) error { return nil }) }},
		{"MapContext", func() {
			_, _ = par.MapContext(ctx, items, func(_ context.Context, v byte) (byte, error) { return v, nil })
		}},
		{"ChunksContext", func() { _ = par.ChunksContext(ctx, n, func(context.Context, int, int) error { return nil }) }},
	} {
		b.Run(form.name, func(b *testing.B) {
			for b.Loop() {
				form.run()
			}
			b.ReportMetric(float64(b.Elapsed())*float64(runtime.GOMAXPROCS(0))/float64(b.N)/n, "cpu-ns/item")
		})
	}
}
