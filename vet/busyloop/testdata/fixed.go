package a

import (
	"context"
	"runtime"
)

func emptyDefault(ctx context.Context, jobs chan int) {
	for { // want "default of a select"
		select {
		case j := <-jobs:
			work(j)
		case <-ctx.Done():
			return
		default:
		}
	}
}

func defaultFirst(out chan int) {
	for sent := 0; sent < 10; { // want "default of a select"
		select {
		default:
			// Try again.
			continue
		// There is room.
		case out <- sent:
			sent++
		}
	}
}

func yields(done chan bool) {
	for { // want "default of a select"
		select {
		case <-done:
			return
		default:
			runtime.Gosched()
		}
	}
}
