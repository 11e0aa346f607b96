// Buoybeacon replays telemetry from buoys at each one's sampling rate.
package main

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

type cadence interface{ Wait(context.Context) error }

type metronome struct{ c <-chan time.Time }

func (m metronome) Wait(ctx context.Context) error {
	select {
	case <-m.c:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

type timetable struct {
	next time.Time
	step time.Duration
}

func (t *timetable) Wait(ctx context.Context) error {
	t.next = t.next.Add(t.step)
	time.Sleep(time.Until(t.next))
	return ctx.Err()
}

// encode stands for the arithmetic done on one item; its cost grows with n.
func encode(seed uint64, n int) uint64 {
	x := seed | 1
	for range n {
		x ^= x << 13
		x ^= x >> 7
		x ^= x << 17
	}
	return x
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 1400*time.Millisecond)
	defer cancel()
	buoys := []cadence{
		rate.NewLimiter(100, 1),
		rate.NewLimiter(40, 1),
		metronome{time.Tick(20 * time.Millisecond)},
		&timetable{time.Now(), 25 * time.Millisecond},
	}
	var frames, sum atomic.Uint64
	for _, c := range buoys {
		go func() {
			for c.Wait(ctx) == nil {
				sum.Add(encode(frames.Add(1), 150_000))
			}
		}()
	}
	<-ctx.Done()
	fmt.Printf("frames=%d sum=%x\n", frames.Load(), sum.Load())
}
