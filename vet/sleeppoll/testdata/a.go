package a

import (
	"context"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

const tick = 100 * time.Microsecond

type server interface {
	Running() bool
	Send(int) error
	Next() bool
	Flush()
}

func polls(ready *atomic.Bool, probe func() bool, s server, mu *sync.Mutex, state *int, deadline time.Time) {
	for !ready.Load() {
		time.Sleep(tick) // want "sleep of 100µs"
	}
	for !probe() {
		time.Sleep(1) // want "sleep of 1ns"
	}
	for s.Running() {
		<-time.After(tick) // want "polls"
	}
	pause := 999 * time.Microsecond
	for time.Now().Before(deadline) {
		if _, err := os.Stat("ready"); err == nil {
			break
		}
		time.Sleep(pause) // want "sleep of 999µs"
	}
	for range 5000 {
		mu.Lock()
		done := *state == 2
		mu.Unlock()
		if done {
			break
		}
		time.Sleep(tick) // want "polls"
	}
	for i := 0; i < 5000 && !ready.Load(); i++ {
		time.Sleep(tick) // want "polls"
	}
	for !ready.Load() { // want "polls"
		nap()
	}
}

func nap() { time.Sleep(tick) }

func pollsAChannel(jobs chan int, s server) {
	for {
		select {
		case <-jobs:
			s.Flush()
		default:
			time.Sleep(tick) // want "let the select block"
		}
	}
}

func pollsUntilCancelled(ctx context.Context, ready *atomic.Bool) {
	for !ready.Load() {
		select {
		case <-ctx.Done():
			return
		case <-time.After(tick): // want "polls"
		}
	}
}

func backsOff(ready *atomic.Bool, given time.Duration) {
	for delay := tick; !ready.Load(); delay *= 2 {
		time.Sleep(delay)
	}
	for i := 1; !ready.Load(); i++ {
		time.Sleep(time.Duration(i) * tick)
	}
	for i := 0; !ready.Load(); i++ {
		if i < 10 {
			time.Sleep(tick)
		} else {
			time.Sleep(time.Second)
		}
	}
	for !ready.Load() {
		time.Sleep(given)
	}
	for !ready.Load() {
		time.Sleep(time.Millisecond)
	}
	for i := 0; i < 3 && !ready.Load(); i++ {
		time.Sleep(tick)
	}
}

func paces(stop *atomic.Bool, s server, items []int, out chan int, due time.Time, n int) {
	for !stop.Load() {
		s.Flush()
		time.Sleep(tick)
	}
	for s.Next() {
		time.Sleep(tick)
	}
	for _, item := range items {
		if s.Send(item) != nil {
			time.Sleep(tick)
		}
	}
	for i := 0; i < n; i++ {
		select {
		case out <- i:
		default:
		}
		time.Sleep(tick)
	}
	for range n {
		time.Sleep(tick)
	}
	for time.Now().Before(due) {
		time.Sleep(tick)
	}
	for {
		if err := s.Send(1); err != nil {
			return
		}
		time.Sleep(tick)
	}
}

func pacesASignal(beats chan struct{}) {
	for {
		select {
		case beats <- struct{}{}:
		default:
		}
		time.Sleep(tick)
	}
}

func simulatesWork(ctx context.Context, n int) {
	for range n {
		if ctx.Err() != nil {
			return
		}
		time.Sleep(tick)
	}
}

func holdsALock(mu *sync.Mutex, stop *atomic.Bool) {
	for !stop.Load() {
		mu.Lock()
		time.Sleep(tick)
		mu.Unlock()
	}
}

func limitsARate(s server, start time.Time, perSecond float64) {
	for sent := 0; sent < 1000; {
		time.Sleep(tick)
		if due := int(time.Since(start).Seconds() * perSecond); sent < due {
			s.Flush()
			sent++
		}
	}
}
