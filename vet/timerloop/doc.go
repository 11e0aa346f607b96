// Package timerloop reports a timer or ticker made for each item of a stream.
//
// Each one is three allocations, which is more than the receive itself costs.
// Since Go 1.23 that is all: a timer that nothing refers to is collected. If Go 1.26
// or older builds a module whose go line is below 1.23, a timer that is not
// stopped stays in memory until it fires, and a ticker for ever.
//
//	for {
//		select {
//		case event := <-events:
//			handle(event)
//		case <-time.After(time.Minute):
//			return errIdle
//		}
//	}
//
// One timer serves the whole loop:
//
//	timer := time.NewTimer(time.Minute)
//	for {
//		timer.Reset(time.Minute)
//		select {
//		case event := <-events:
//			handle(event)
//		case <-timer.C:
//			return errIdle
//		}
//	}
//
// It leaves alone a retry, a loop paced by a ticker or a sleep, a timer that is
// made on some iterations only, and a loop whose channels carry only signals.
package timerloop
