// Package busyloop reports a loop that waits without blocking.
//
// Such a loop holds a core for as long as it waits. Calling runtime.Gosched
// doesn't change that: the goroutine is runnable again at once.
//
//	for {
//		select {
//		case job := <-jobs:
//			run(job)
//		default: // spins while there is no job
//		}
//	}
//
// Without the default, the goroutine sleeps until a job comes:
//
//	for job := range jobs {
//		run(job)
//	}
//
// It leaves alone a loop that works or blocks on every iteration, a spin bounded by
// a count or by the clock, a compare-and-swap retry, and a select outside a loop.
package busyloop
