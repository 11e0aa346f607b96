// Runs calls under a deadline, which one in four misses.
package main

import (
	"errors"
	"time"

	"github.com/eapache/go-resiliency/deadline"
	"github.com/schedscope/schedscope/realworld/load"
)

func main() {
	limit := deadline.New(10 * time.Millisecond)
	load.Run(16, func(_, call int) error {
		latency := 2 * time.Millisecond
		if call%4 == 0 {
			latency = time.Second
		}
		err := limit.Run(func(stop <-chan struct{}) error {
			select {
			case <-time.After(latency):
			case <-stop:
			}
			return nil
		})
		if errors.Is(err, deadline.ErrTimedOut) {
			return nil
		}
		return err
	})
}
