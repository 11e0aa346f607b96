package lab

import (
	"sync"
	"time"
)

var channelPoolExperiment = &experiment{
	name:     "channel-pool",
	question: "Is a reply channel from a sync.Pool cheaper than a new one?",
	claim: claim{
		text: "Pooling is about four times as fast: a new reply channel takes %s as long as a pooled one.",
		of:   cell{row: "new"}, over: cell{row: "pooled"}, atLeast: 3,
	},
	advice: "Pool reply channels only where a profile shows their allocation, " +
		"and never put back one that a late reply may still reach.",
	variants: func(s setup) []variant {
		pool := sync.Pool{New: func() any { return make(chan int, 1) }}
		fresh := func(receive func(chan int)) func(int) {
			return func(n int) {
				for range n {
					exchange(make(chan int, 1), receive)
				}
			}
		}
		pooled := func(receive func(chan int)) func(int) {
			return func(n int) {
				for range n {
					reply := pool.Get().(chan int)
					exchange(reply, receive)
					pool.Put(reply)
				}
			}
		}
		plain := func(reply chan int) { <-reply }
		limited := func(reply chan int) {
			select {
			case <-reply:
			case <-time.After(time.Minute):
			}
		}
		each := seconds("one reply")
		return []variant{
			{name: "new", measure: each, run: s.timedWithMemory(fresh(plain))},
			{name: "pooled", measure: each, run: s.timedWithMemory(pooled(plain))},
			{name: "new, with a timer", measure: each, run: s.timedWithMemory(fresh(limited))},
			{name: "pooled, with a timer", measure: each, run: s.timedWithMemory(pooled(limited))},
		}
	},
	remarks: func(r results) []string {
		return r.remark("Secondary a timer, a new channel takes %s as long.", "new, with a timer", "pooled, with a timer")
	},
}

// exchange leaves out the goroutine that would answer, whose switches would hide the channel's cost.
func exchange(reply chan int, receive func(chan int)) {
	reply <- 1
	receive(reply)
}
