// Package sleeppoll reports polling with a constant sleep under a millisecond.
//
// Each goroutine that waits this way sets a timer and is woken a thousand times
// a second or more, nearly always for nothing, and still sees the change late.
//
//	for !job.finished.Load() {
//		time.Sleep(100 * time.Microsecond)
//	}
//
// Let the goroutine that makes the change say so:
//
//	<-job.done // closed when the job finishes
//
// It leaves alone a sleep that grows or varies, a loop that works between its
// sleeps, a wait for the clock, and a loop of ten tries or fewer.
package sleeppoll
