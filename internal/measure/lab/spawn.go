package lab

import (
	"runtime/debug"
	"sync"
	"time"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

var spawnExperiment = &experiment{
	name:     "spawn",
	question: "What does it cost to start and end a goroutine, with many alive at once?",
	claim: claim{
		text: "A new goroutine takes about 2 KB: each of 100,000 has %s of stack.",
		of:   cell{row: "100,000 goroutines", column: "stack"}, unit: "B", atMost: 3000,
	},
	advice: "Start goroutines freely for work of tens of microseconds or more, " +
		"and bound how many are alive when each holds memory.",
	variants: func(s setup) (variants []variant) {
		for _, count := range []int{1000, 5000, 10_000, 100_000} {
			variants = append(variants, variant{
				name: units.Plural(count, "goroutine"), measure: seconds("start and end, warm"),
				run: func() (reading, error) { return s.spawn(count), nil },
			})
		}
		return variants
	},
	remarks: func(r results) []string {
		return r.remark("Among 100,000, a goroutine costs %s as much as among 1,000.", "100,000 goroutines",
			"1,000 goroutines")
	},
}

// spawn's first pass is cold: it gets its stacks from the OS, and the later ones use them again.
func (s setup) spawn(count int) reading {
	const stacks = "/memory/classes/heap/stacks:bytes"
	debug.SetGCPercent(-1) // a collection would free the stacks between passes, and change their starting size
	var held float64
	pass := func() float64 {
		release := make(chan struct{})
		var alive, ended sync.WaitGroup
		alive.Add(count)
		ended.Add(count)
		body := func() {
			alive.Done()
			<-release
			ended.Done()
		}
		started := time.Now()
		for range count {
			go body()
		}
		alive.Wait()
		held = gauge(stacks)
		close(release)
		ended.Wait()
		return time.Since(started).Seconds() / float64(count)
	}
	before := gauge(stacks)
	cold := pass()
	stack := (held - before) / float64(count)
	var warm sample
	s.repeat(func() { warm.add(pass()) })
	return reading{Value: warm.median()}.with(seconds("cold"), cold).with(report.Quantity{Name: "stack", Unit: "B"}, stack)
}
