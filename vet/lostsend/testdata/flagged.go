package a

import (
	"context"
	"sync"
)

// None of these has a safe fix.

func streams(ctx context.Context) {
	values := make(chan int)
	go func() {
		for {
			values <- compute() // want "send on values"
		}
	}()
	for {
		select {
		case <-values:
		case <-ctx.Done():
			return
		}
	}
}

func manySenders(ctx context.Context, n int, wg *sync.WaitGroup) {
	values := make(chan int)
	for range n {
		wg.Go(func() { values <- compute() }) // want "send on values"
	}
	for range n {
		select {
		case <-values:
		case <-ctx.Done():
			return
		}
	}
}

func sendHoldsBackWhatFollows(ctx context.Context, release func()) {
	first, second := make(chan int), make(chan int)
	go func() {
		first <- compute() // want "send on first"
		release()
	}()
	go func() {
		defer release()
		second <- compute() // want "send on second"
	}()
	select {
	case <-first:
	case <-second:
	}
}
