package chans_test

import (
	"context"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/schedscope/schedscope/kit/chans"
)

func TestLateReplyIsRefused(t *testing.T) {
	var pool chans.ReplyPool[string]
	for range 20 { // the race detector makes a pool forget some of what it is given
		abandoned := pool.Get()
		_, err := abandoned.Wait(t.Context(), 0)
		wantError(t, err, chans.ErrTimeout)

		next := pool.Get()
		if abandoned.Send("late") {
			t.Error("a late answer was accepted")
		}
		_, err = abandoned.Wait(t.Context(), 0)
		wantError(t, err, chans.ErrClosed)
		if !next.Send("first") || next.Send("second") {
			t.Error("want only the first answer accepted")
		}
		if got, err := next.Wait(t.Context(), 0); got != "first" || err != nil {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

func TestAcceptedAnswerOutranksCancellation(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	var pool chans.ReplyPool[int]
	reply := pool.Get()
	reply.Send(7)
	if got, err := reply.Wait(ended, time.Hour); got != 7 || err != nil {
		t.Errorf("got %d, %v", got, err)
	}
	_, err := pool.Get().Wait(ended, time.Hour)
	wantError(t, err, context.Canceled)
}

func TestOnlyOneWaitGetsTheReply(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var pool chans.ReplyPool[int]
		reply := pool.Get()
		go func() {
			_, err := reply.Wait(t.Context(), chans.NoLimit)
			wantError(t, err, nil)
		}()
		synctest.Wait()
		_, err := reply.Wait(t.Context(), chans.NoLimit)
		wantError(t, err, chans.ErrClosed)
		reply.Send(1)
		synctest.Wait()
	})
}

func TestZeroReply(t *testing.T) {
	var reply chans.Reply[int]
	if reply.Send(1) {
		t.Error("the answer was accepted")
	}
	_, err := reply.Wait(t.Context(), chans.NoLimit)
	wantError(t, err, chans.ErrClosed)
}

// Answers come before, at and after the limit.
func TestReplyRandomSchedules(t *testing.T) {
	for seed := range uint64(50) {
		synctest.Test(t, func(t *testing.T) {
			var pool chans.ReplyPool[uint64]
			var wg sync.WaitGroup
			for client := range uint64(4) {
				rng := rand.New(rand.NewPCG(seed, client))
				wg.Go(func() {
					for range 50 {
						reply, want, delay := pool.Get(), rng.Uint64(), time.Duration(rng.IntN(5))
						delivered := make(chan bool, 1)
						wg.Go(func() {
							time.Sleep(delay)
							if accepted := reply.Send(want); accepted != <-delivered {
								t.Errorf("seed %d: Send said %v, and Wait disagreed", seed, accepted)
							}
						})
						got, err := reply.Wait(t.Context(), time.Duration(rng.IntN(5)))
						delivered <- err == nil
						if err == nil && got != want {
							t.Errorf("seed %d: got another request's answer", seed)
						}
					}
				})
			}
			wg.Wait()
		})
	}
}
