// Auditmerge combines stored audit events with those of a live feed.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"time"
)

var fixed = flag.Bool("fixed", false, "use the alternative code path")

type event struct {
	actor string
	bytes int
}

// source emits n events, one every gap.
func source(name string, n int, gap time.Duration) <-chan event {
	out := make(chan event, 16)
	go func() {
		defer close(out)
		for i := range n {
			time.Sleep(gap)
			out <- event{actor: fmt.Sprintf("%s-%d", name, i%4), bytes: 100 + i}
		}
	}()
	return out
}

type report struct {
	byActor map[string]int
}

func (r *report) add(e event) { r.byActor[e.actor] += e.bytes }

// collect reads both inputs to their end.
func (r *report) collect(ctx context.Context, stored, live <-chan event) error {
	var storedDone, liveDone bool
	for !storedDone || !liveDone {
		select {
		case e, ok := <-stored:
			if !ok {
				storedDone = true
				if *fixed {
					stored = nil
				}
				continue
			}
			r.add(e)
		case e, ok := <-live:
			if !ok {
				liveDone = true
				live = nil
				continue
			}
			r.add(e)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func main() {
	flag.Parse()
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()

	r := &report{byActor: map[string]int{}}
	stored := source("stored", 500, 0)
	live := source("live", 150, 10*time.Millisecond)
	if err := r.collect(ctx, stored, live); err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.byActor)
}
