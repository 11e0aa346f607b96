package chans

import (
	"context"
	"math"
	"sync"
	"time"
)

// NoLimit is the time limit that never passes. It sets no timer.
const NoLimit time.Duration = math.MaxInt64

// A Receiver receives from channels with a time limit, and keeps one timer for
// all its calls. Declare it outside the loop. The zero value is ready, and
// there is nothing to stop.
//
// It belongs to one goroutine at a time, and must not be copied after use.
// It relies on the timers of Go 1.23, so don't set GODEBUG=asynctimerchan=1.
type Receiver[T any] struct {
	_     [0]sync.Mutex // has go vet report a copy
	timer *time.Timer
}

// Receive returns the next value from ch. It fails with [ErrTimeout] when limit
// has passed, with [ErrClosed] when ch is closed and empty, and with ctx.Err()
// when ctx has ended, even if a value is ready. A failure takes no value.
// With a limit of zero or less it does not wait.
//
// A value that is ready sets no timer.
// Only the first wait allocates. To wait on several channels,
// write the select and call Reset on a [time.Timer].
func (r *Receiver[T]) Receive(ctx context.Context, ch <-chan T, limit time.Duration) (T, error) {
	var none T
	if err := ctx.Err(); err != nil {
		return none, err
	}
	select {
	case v, open := <-ch:
		return received(v, open)
	default:
	}
	if limit <= 0 {
		return none, ErrTimeout
	}

	var expired <-chan time.Time
	if limit != NoLimit {
		if r.timer == nil {
			r.timer = time.NewTimer(limit)
		} else {
			r.timer.Reset(limit)
		}
		defer r.timer.Stop()
		expired = r.timer.C
	}
	select {
	case v, open := <-ch:
		return received(v, open)
	case <-expired:
		return none, ErrTimeout
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

func received[T any](v T, open bool) (T, error) {
	if !open {
		return v, ErrClosed
	}
	return v, nil
}
