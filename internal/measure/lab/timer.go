package lab

import "time"

var timerExperiment = &experiment{
	name:     "timer",
	question: "What does time.After cost in a loop, against one timer that is reset?",
	claim: claim{
		text: "time.After allocates nothing: %s allocations a pass.",
		of:   cell{row: "time.After", column: allocations.Name}, unit: allocations.Unit, atMost: 0.5,
	},
	advice: "In a hot loop, make one timer and Reset it. Elsewhere time.After is fine.",
	variants: func(s setup) []variant {
		each := seconds("one timed receive")
		return []variant{
			{name: "time.After", measure: each, run: s.timedWithMemory(func(n int) {
				receiveWithin(n, func() <-chan time.Time { return time.After(time.Minute) })
			})},
			{name: "reused timer", measure: each, run: s.timedWithMemory(func(n int) {
				timer := time.NewTimer(time.Minute)
				defer timer.Stop()
				receiveWithin(n, func() <-chan time.Time {
					timer.Reset(time.Minute)
					return timer.C
				})
			})},
		}
	},
	remarks: func(r results) []string {
		return r.remark("time.After takes %s as long.", "time.After", "reused timer")
	},
}

// receiveWithin always finds its message ready, as a busy consumer does.
func receiveWithin(n int, limit func() <-chan time.Time) {
	messages := make(chan int, 1)
	for i := range n {
		messages <- i
		select {
		case <-messages:
		case <-limit():
		}
	}
}
