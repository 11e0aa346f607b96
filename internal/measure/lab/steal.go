package lab

import (
	"maps"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

var stealExperiment = &experiment{
	name:     "steal",
	question: "How soon and how evenly does work that starts on one core (P) spread to the others?",
	claim: claim{
		text: "Work stealing balances the load: with tasks of 100 µs, the busiest P runs %s even shares of them.",
		of:   cell{row: "tasks of 100 µs", column: "busiest P"}, unit: report.RatioUnit, atMost: 1.25,
	},
	advice: "Leave the balancing to the runtime, " +
		"but expect no help from other cores with a burst that is shorter than the first steal.",
	variants: func(s setup) (variants []variant) {
		for _, size := range []time.Duration{time.Microsecond, 10 * time.Microsecond, 100 * time.Microsecond} {
			v := variant{
				name: "tasks of " + units.Duration(size), measure: seconds("first steal"),
				run: func() (reading, error) { return s.steal(size), nil },
			}
			if s.Procs < 2 {
				v.skip = string(oneProc)
			}
			variants = append(variants, v)
		}
		return variants
	},
}

// whichP names the current P. A sync.Pool keeps one item for each P, which no other P can take.
type whichP struct{ pool sync.Pool }

func (w *whichP) name() *byte {
	name, ok := w.pool.Get().(*byte)
	if !ok {
		name = new(byte)
	}
	w.pool.Put(name)
	return name
}

func (s setup) steal(size time.Duration) reading {
	const tasksEach = 64
	debug.SetGCPercent(-1) // a collection empties pools
	type start struct {
		on *byte
		at time.Duration
	}
	// A burst gives only one figure, so this needs longer than a loop does.
	s.Length *= 3
	var p whichP
	var first, last, busiest sample
	starts, steps := make([]start, tasksEach*s.Procs), s.steps(size)
	s.repeat(func() {
		time.Sleep(time.Millisecond) // the other Ps go idle, as between two bursts
		var tasks sync.WaitGroup
		home, started := p.name(), time.Now()
		for i := range starts {
			tasks.Go(func() {
				starts[i] = start{p.name(), time.Since(started)}
				keep(compute(steps))
			})
		}
		tasks.Wait()
		// If nothing was stolen, the wait for a thief was at least the whole burst.
		whole := time.Since(started).Seconds()
		ran, joined := map[*byte]int{}, map[*byte]float64{}
		for _, task := range starts {
			ran[task.on]++
			if at, seen := joined[task.on]; task.on != home && (!seen || task.at.Seconds() < at) {
				joined[task.on] = task.at.Seconds()
			}
		}
		times := slices.Collect(maps.Values(joined))
		if len(times) < s.Procs-1 {
			times = append(times, whole)
		}
		first.add(slices.Min(times))
		last.add(slices.Max(times))
		busiest.add(float64(slices.Max(slices.Collect(maps.Values(ran)))) / tasksEach)
	})
	return reading{Value: first.median()}.with(seconds("all Ps at work"), last.median()).
		with(report.Quantity{Name: "busiest P", Unit: report.RatioUnit}, busiest.median())
}
