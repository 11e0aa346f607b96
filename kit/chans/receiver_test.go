package chans_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/schedscope/schedscope/kit/chans"
)

// One Receiver serves every step, so each also shows that the one before left
// nothing behind in the timer.
func TestReceiver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const s = time.Second
		var receiver chans.Receiver[int]
		send := func(ch chan int, _ func()) { ch <- 7 }
		shut := func(ch chan int, _ func()) { close(ch) }
		stop := func(_ chan int, cancel func()) { cancel() }
		both := func(ch chan int, cancel func()) { ch <- 7; cancel() }
		for _, step := range []struct {
			name            string
			event           func(ch chan int, cancel func())
			at, limit, took time.Duration
			value           int
			err             error
		}{
			{"in time", send, s, 2 * s, s, 7, nil},
			{"too late", send, 9 * s, 5 * s, 5 * s, 0, chans.ErrTimeout},
			{"closed", shut, s, 2 * s, s, 0, chans.ErrClosed},
			{"cancelled", stop, s, 2 * s, s, 0, context.Canceled},
			{"no limit", send, time.Hour, chans.NoLimit, time.Hour, 7, nil},
			{"ready", send, 0, 0, 0, 7, nil},
			{"not ready", send, s, -1, 0, 0, chans.ErrTimeout},
			{"ready but cancelled", both, 0, s, 0, 0, context.Canceled},
		} {
			ctx, cancel := context.WithCancel(t.Context())
			ch := make(chan int, 1)
			time.AfterFunc(step.at, func() { step.event(ch, cancel) })
			synctest.Wait()
			start := time.Now()
			value, err := receiver.Receive(ctx, ch, step.limit)
			if took := time.Since(start); value != step.value || !errors.Is(err, step.err) || took != step.took {
				t.Errorf("%s: got %d, %v after %v", step.name, value, err, took)
			}
			time.Sleep(time.Minute)
		}
	})
}

func TestReceiverAllocatesNothing(t *testing.T) {
	var receiver chans.Receiver[int]
	ctx, silent := t.Context(), make(chan int)
	if n := testing.AllocsPerRun(100, func() {
		_, err := receiver.Receive(ctx, silent, time.Nanosecond)
		wantError(t, err, chans.ErrTimeout)
	}); n != 0 {
		t.Errorf("%v allocations a call", n)
	}
}
