package a

import (
	"context"
	"time"
)

func timesOut() int {
	result := make(chan int)
	go func() { result <- compute() }() // want "send on result blocks for ever"
	select {
	case v := <-result:
		return v
	case <-time.After(time.Second):
		return 0
	}
}

func sendsOnEitherPath(ctx context.Context, try func() error) (err error) {
	var done = make(chan error, 0)
	go func() {
		defer close(done)
		if err := try(); err != nil {
			done <- err // want "send on done"
			return
		}
		done <- nil
	}()
	select {
	case err = <-done:
	case <-ctx.Done():
	}
	return err
}

func produce(out chan<- int) { out <- compute() }

func twoSenders(ctx context.Context) {
	result := make(chan int)
	go produce(result) // want "goroutine's send on result"
	go produce(result)
	select {
	case <-result:
	case <-ctx.Done():
	}
}

func channelForEachPass(n int) {
	for range n {
		result := make(chan int)
		go func() { result <- compute() }() // want "send on result"
		select {
		case <-result:
		case <-time.After(time.Second):
		}
	}
}
