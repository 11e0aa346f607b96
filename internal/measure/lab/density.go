package lab

import (
	"runtime/debug"
	"sync"
	"time"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

var densityExperiment = &experiment{
	name:     "density",
	question: "Does waking a goroutine get slower as more of them exist?",
	claim: claim{
		text: "There is a cliff: waking one goroutine takes %s as long among 50,000 as among 1,000.",
		of:   cell{row: "one of 50,000"}, over: cell{row: "one of 1,000"}, atLeast: 8,
	},
	advice: "Count the goroutines that are runnable together, not those that exist, " +
		"and spread out a wake-up that reaches thousands.",
	variants: func(s setup) []variant {
		var singly, atOnce []variant
		for _, count := range []int{1000, 10_000, 50_000} {
			singly = append(singly, variant{
				name: "one of " + units.Count(count), measure: seconds("wait, woken singly"),
				run: func() (reading, error) { return s.wakeSingly(count), nil },
			})
			atOnce = append(atOnce, variant{
				name: "all of " + units.Count(count), measure: seconds("wait, woken at once"),
				run: func() (reading, error) { return s.wakeAtOnce(count), nil },
			})
		}
		return append(singly, atOnce...)
	},
	remarks: func(r results) []string {
		return r.remark("Woken all at once, 50 times as many goroutines wait %s as long.", "all of 50,000", "all of 1,000")
	},
}

var switchRate = report.Quantity{Name: "switches/s", Unit: "switches/s", HigherIsBetter: true}

// wakeSingly passes a token round a ring, so that each goroutine has gone cold by its next turn.
func (s setup) wakeSingly(count int) reading {
	debug.SetGCPercent(-1)
	first := make(chan struct{})
	last := first
	for range count {
		in, out := last, make(chan struct{})
		go func() {
			for range in {
				out <- struct{}{}
			}
		}()
		last = out
	}
	lap := func() float64 {
		started := time.Now()
		first <- struct{}{}
		<-last
		return time.Since(started).Seconds() / float64(count+1)
	}
	lap()
	var waits sample
	s.repeat(func() { waits.add(lap()) })
	return reading{Value: waits.median()}.with(switchRate, 1/waits.median())
}

// wakeAtOnce gives the median goroutine's wait after a broadcast.
func (s setup) wakeAtOnce(count int) reading {
	debug.SetGCPercent(-1)
	var typical, longest sample
	waits := make(sample, count)
	s.repeat(func() {
		var parked, ended sync.WaitGroup
		var broadcast time.Time
		release := make(chan struct{})
		parked.Add(count)
		for i := range count {
			ended.Go(func() {
				parked.Done()
				<-release
				waits[i] = time.Since(broadcast).Seconds()
			})
		}
		parked.Wait()
		broadcast = time.Now()
		close(release)
		ended.Wait()
		typical.add(waits.median())
		longest.add(max(waits.quantile(1), minOperationSeconds))
	})
	got := reading{Value: typical.median()}.with(seconds("last"), longest.median())
	return got.with(switchRate, float64(count)/longest.median())
}
