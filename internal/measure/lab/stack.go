package lab

import "fmt"

var stackExperiment = &experiment{
	name:     "stack",
	question: "What does a fresh goroutine pay to grow its stack, which a reused worker has already grown?",
	claim: claim{
		text: "A stack grows for almost nothing: " +
			"a call 32 KB deep takes %s as long in a fresh goroutine as in a reused one.",
		of: cell{row: "32 KB, fresh"}, over: cell{row: "32 KB, reused"}, atMost: 1.5,
	},
	advice: "If runtime.newstack or runtime.copystack shows in a CPU profile, give the deep calls to long-lived workers.",
	variants: func(s setup) (variants []variant) {
		each := seconds("one call this deep")
		for _, kilobytes := range []int{1, 4, 32, 256} {
			frames := kilobytes << 10 / frameBytes
			variants = append(variants,
				variant{
					name: fmt.Sprintf("%d KB, fresh", kilobytes), measure: each, procs: 1, run: s.timed(freshLoop(frames)),
				},
				variant{
					name: fmt.Sprintf("%d KB, reused", kilobytes), measure: each, procs: 1,
					run: s.timed(reusedLoop(frames)),
				})
		}
		return variants
	},
}

// frameBytes is descend's frame: its array, and about four words of the call's own.
const frameBytes = 256

//go:noinline
func descend(frames int) uint64 {
	var local [frameBytes/8 - 4]uint64
	local[frames%len(local)] = uint64(frames)
	if frames <= 1 {
		return local[1]
	}
	return descend(frames-1) + local[frames/2%len(local)]
}

func freshLoop(frames int) func(int) {
	return func(n int) {
		results := make(chan uint64)
		call := func() { results <- descend(frames) }
		for range n {
			go call()
			keep(<-results)
		}
	}
}

func reusedLoop(frames int) func(int) {
	return func(n int) {
		calls, results := make(chan int), make(chan uint64)
		defer close(calls)
		go func() {
			for frames := range calls {
				results <- descend(frames)
			}
		}()
		for range n {
			calls <- frames
			keep(<-results)
		}
	}
}
