package lab

import (
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

const (
	chunkItems = 1000
	bulkWrite  = 5 * time.Millisecond
)

var itemSizes = []time.Duration{30 * time.Nanosecond, 300 * time.Nanosecond, 3 * time.Microsecond, 30 * time.Microsecond}

var granularityExperiment = &experiment{
	name:     "granularity",
	question: "How large must an item be to deserve a goroutine of its own, against chunks of 1,000?",
	claim: claim{
		text: "A goroutine an item is slower: on items of 300 ns it takes %s as long as a goroutine a chunk.",
		of:   cell{row: "300 ns, each"}, over: cell{row: "300 ns, chunks"}, atLeast: 1.11,
	},
	advice: "Below the break-even size, give each goroutine a range of items, " +
		"as github.com/schedscope/schedscope/kit/par does.",
	variants: func(s setup) (variants []variant) {
		for _, write := range []bool{false, true} {
			measure := seconds("one item")
			if write {
				measure = seconds("with a " + units.Duration(bulkWrite) + " write a chunk")
			}
			for _, size := range itemSizes {
				for _, each := range []bool{true, false} {
					b := batch{size: size, each: each, write: write}
					variants = append(variants, variant{
						name: b.name(), measure: measure, run: func() (reading, error) { return b.measure(s), nil },
					})
				}
			}
		}
		return variants
	},
	remarks: func(r results) []string {
		plain := func(b batch) cell { return cell{row: b.name(), column: "plain loop"} }
		chunks := func(b batch) cell { return cell{row: batch{size: b.size, write: b.write}.name()} }
		return []string{
			"A goroutine each starts to pay, against a plain loop, " + breakEven(r, false, plain, 1),
			"It comes within 10% of chunks " + breakEven(r, false, chunks, 1.1),
			"With the write, it comes within 10% of chunks " + breakEven(r, true, chunks, 1.1),
		}
	},
}

type batch struct {
	size        time.Duration
	each, write bool
}

func (b batch) name() string {
	name := units.Duration(b.size) + ", chunks"
	if b.each {
		name = units.Duration(b.size) + ", each"
	}
	if b.write {
		name += ", write"
	}
	return name
}

func (b batch) measure(s setup) reading {
	// Each P gets the same number of chunks: up to ten, and about 10 ms of work.
	chunks := s.Procs * min(max(int(10*time.Millisecond/(b.size*chunkItems)), 1), 10)
	steps, results := s.steps(b.size), make([]uint64, chunks*chunkItems)
	queued := 0.0
	// The first pass warms up, and is the only one slowed by looking at the queues.
	b.pass(results, steps, func() { queued = max(queued, gauge("/sched/goroutines/runnable:goroutines")) })
	var times sample
	s.repeat(func() {
		started := time.Now()
		b.pass(results, steps, func() {})
		times.add(time.Since(started).Seconds() / float64(len(results)))
	})
	got := reading{Value: times.median()}.with(report.Quantity{Name: "queued", Unit: "goroutines"}, queued)
	if !b.write {
		some := results[:min(len(results), int(2*time.Millisecond/b.size))]
		started := time.Now()
		for i := range some {
			some[i] = compute(steps)
		}
		got = got.with(seconds("plain loop"), time.Since(started).Seconds()/float64(len(some)))
	}
	keep(results[len(results)-1])
	return got
}

func (b batch) pass(results []uint64, steps int, afterChunk func()) {
	var group sync.WaitGroup
	for from := 0; from < len(results); from += chunkItems {
		chunk := results[from : from+chunkItems]
		if b.each {
			finished := new(atomic.Int32)
			for i := range chunk {
				group.Go(func() {
					if chunk[i] = compute(steps); b.write && finished.Add(1) == chunkItems {
						time.Sleep(bulkWrite)
					}
				})
			}
		} else {
			group.Go(func() {
				for i := range chunk {
					chunk[i] = compute(steps)
				}
				if b.write {
					time.Sleep(bulkWrite)
				}
			})
		}
		afterChunk()
	}
	group.Wait()
}

// breakEven words the item size from which a goroutine each stays within a ratio of its rival.
// Between two measured sizes it follows a straight line on logarithmic axes.
func breakEven(r results, write bool, rival func(batch) cell, within float64) string {
	var larger float64
	for i := len(itemSizes) - 1; i >= 0; i-- {
		b := batch{size: itemSizes[i], each: true, write: write}
		ratio := r.ratio(cell{row: b.name()}, rival(b))
		switch {
		case ratio == nil:
			return "at a size that could not be measured."
		case ratio.Value <= within:
			larger = ratio.Value
		case i == len(itemSizes)-1:
			return fmt.Sprintf("at no size up to %s an item.", units.Duration(b.size))
		default:
			along := math.Log(ratio.Value/within) / math.Log(ratio.Value/larger)
			size := float64(b.size) * math.Pow(float64(itemSizes[i+1])/float64(b.size), along)
			return fmt.Sprintf("from about %s an item.", units.Duration(time.Duration(size)))
		}
	}
	return fmt.Sprintf("even at %s an item.", units.Duration(itemSizes[0]))
}
