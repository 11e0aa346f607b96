// Migrator applies schema changes in order through an asynchronous engine.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"time"
)

var fixed = flag.Bool("fixed", false, "use the alternative code path")

const statusInterval = 100 * time.Millisecond

type operation struct {
	name string
	done chan struct{}
}

func (op *operation) finished() bool {
	select {
	case <-op.done:
		return true
	default:
		return false
	}
}

type engine struct {
	queue   chan *operation
	applied []string
}

func (e *engine) run() {
	for op := range e.queue {
		time.Sleep(time.Duration(6+len(e.applied)%5*2) * time.Millisecond)
		e.applied = append(e.applied, op.name)
		close(op.done)
	}
}

func (e *engine) submit(name string) *operation {
	op := &operation{name: name, done: make(chan struct{})}
	e.queue <- op
	return op
}

// until returns once cond holds or ctx ends.
func until(ctx context.Context, interval time.Duration, cond func() bool) error {
	tick := time.NewTicker(interval)
	defer tick.Stop()
	for !cond() {
		select {
		case <-tick.C:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func apply(ctx context.Context, e *engine, name string) error {
	op := e.submit(name)
	if *fixed {
		select {
		case <-op.done:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return until(ctx, statusInterval, op.finished)
}

func main() {
	flag.Parse()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	e := &engine{queue: make(chan *operation, 1)}
	go e.run()
	defer close(e.queue)

	// Each version builds on the one before.
	for version := range 18 {
		if err := apply(ctx, e, fmt.Sprintf("v%03d", version+1)); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println("applied", e.applied)
}
