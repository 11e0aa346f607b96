package lab

import (
	"fmt"
	"math"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

const pollsPerSecond = 10_000

var (
	capacities = []int{1, 8, 64}
	producers  = []producer{
		{name: "steady 1,000/s", rate: 1000, burst: 1},
		{name: "steady 200,000/s", rate: 200_000, burst: 1},
		{name: "5,000/s in bursts of 100", rate: 5000, burst: 100},
	}
	modelled = report.Quantity{Name: "model", Unit: report.ShareUnit}
)

var bufferExperiment = &experiment{
	name: "buffer",
	question: "How many non-blocking sends fail at capacity N, " +
		"with λ sends and R = 10,000 polls a second? The model says max(0, 1 − N·R/λ).",
	claim: claim{
		text: "A buffer of 1 loses most sends even if it is polled ten times as often as it is sent to: %s fail.",
		of:   cell{row: "N=1, steady 1,000/s"}, unit: report.ShareUnit, atLeast: 0.5,
	},
	advice: "Size a buffer for the most sends that can come between two polls, and not for the mean rate.",
	variants: func(s setup) (variants []variant) {
		for _, p := range producers {
			for _, capacity := range capacities {
				variants = append(variants, variant{
					name:    p.row(capacity),
					measure: report.Quantity{Name: "sends that fail", Unit: report.ShareUnit}, procs: 1,
					run: func() (reading, error) { return p.measure(s, capacity), nil },
				})
			}
		}
		return variants
	},
	remarks: func(r results) (remarks []string) {
		const closeEnough = 0.05
		var fits []string
		for _, p := range producers {
			worst := 0.0
			for _, capacity := range capacities {
				got, predicted := r.sample(cell{row: p.row(capacity)}), r.sample(cell{p.row(capacity), modelled.Name})
				if got == nil || predicted == nil {
					return nil
				}
				worst = max(worst, math.Abs(got.Median-predicted.Median))
			}
			if worst <= closeEnough {
				fits = append(fits, p.name)
			} else {
				remarks = append(remarks,
					fmt.Sprintf("For %s, the model is out by up to %s of the sends.", p.name, units.Percent(worst)))
			}
		}
		if len(fits) > 0 {
			remarks = append(remarks, fmt.Sprintf("For %s, the model is right to within %s of the sends.",
				strings.Join(fits, " and "), units.Percent(closeEnough)))
		}
		return remarks
	},
}

type producer struct {
	name        string
	rate, burst int
}

func (p producer) row(capacity int) string { return fmt.Sprintf("N=%d, %s", capacity, p.name) }

func lossModel(capacity int, polls, sends float64) float64 {
	return max(0, 1-float64(capacity)*polls/sends)
}

// pause yields until the time is up, since Sleep is too coarse for these rates.
// It makes up no lost time, so a stall of the process does not turn into a burst.
func pause(d time.Duration) {
	for started := time.Now(); time.Since(started) < d; {
		runtime.Gosched()
	}
}

// measure feeds the model the polls and sends that really happened. Each poll empties the buffer.
func (p producer) measure(s setup, capacity int) reading {
	buffer := make(chan struct{}, capacity)
	var polls atomic.Int64
	var stopped atomic.Bool
	defer stopped.Store(true)
	go func() {
		for !stopped.Load() {
			polls.Add(1)
			for range len(buffer) {
				<-buffer
			}
			pause(time.Second / pollsPerSecond)
		}
	}()
	var sends, failed float64
	s.repeat(func() {
		for range p.burst {
			sends++
			select {
			case buffer <- struct{}{}:
			default:
				failed++
			}
		}
		pause(time.Second * time.Duration(p.burst) / time.Duration(p.rate))
	})
	return reading{Value: failed / sends}.with(modelled, lossModel(capacity, float64(polls.Load()), sends))
}
