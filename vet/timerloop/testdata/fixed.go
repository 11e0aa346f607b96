package a

import (
	"context"
	"time"
)

func idleLimit(ctx context.Context, events chan int) {
	for {
		select {
		case e := <-events:
			handle(e)
		case <-ctx.Done():
			return
		case <-time.After(5 * time.Second): // want "time.After makes a new timer for each item that this loop receives;"
			return
		}
	}
}

type relay struct{ limit time.Duration }

func (r *relay) forward(in, out chan int, timer string) {
items:
	for item := range in {
		select {
		case out <- item:
		case <-time.After(r.limit): // want "new timer"
			break items
		}
	}
	for item := range in {
		select {
		case out <- item:
		case <-time.After(time.Duration(item)): // want "new timer"
		}
	}
}
