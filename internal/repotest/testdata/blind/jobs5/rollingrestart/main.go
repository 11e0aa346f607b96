// Rollingrestart upgrades a service one replica at a time.
package main

import (
	"context"
	"fmt"
	"log"
	"sync/atomic"
	"time"
)

const (
	checkInterval = 100 * time.Millisecond
	stepDeadline  = 5 * time.Second
)

type State int32

const (
	Running State = iota
	Stopping
	Stopped
	Starting
)

// Replica stands in for a process on another host.
type Replica struct {
	state   atomic.Int32
	version int
}

func (r *Replica) State() State { return State(r.state.Load()) }

func (r *Replica) move(via, to State, takes time.Duration) {
	r.state.Store(int32(via))
	time.AfterFunc(takes, func() { r.state.Store(int32(to)) })
}

func until(ctx context.Context, cond func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, stepDeadline)
	defer cancel()
	tick := time.NewTicker(checkInterval)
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

func upgrade(ctx context.Context, r *Replica) error {
	r.move(Stopping, Stopped, 6*time.Millisecond)
	if err := until(ctx, func() bool { return r.State() == Stopped }); err != nil {
		return fmt.Errorf("stop: %w", err)
	}
	r.version++
	r.move(Starting, Running, 9*time.Millisecond)
	return until(ctx, func() bool { return r.State() == Running })
}

func main() {
	replicas := make([]Replica, 8)
	upgraded := 0
	for i := range replicas {
		if err := upgrade(context.Background(), &replicas[i]); err != nil {
			log.Fatal(err)
		}
		upgraded += replicas[i].version
	}
	fmt.Println("upgraded:", upgraded)
}
