//go:build !race

package chans_test

import (
	"testing"
	"time"

	"github.com/schedscope/schedscope/kit/chans"
)

// Under the race detector a sync.Pool drops items on purpose.
func TestPooledReplyAllocatesNothing(t *testing.T) {
	var pool chans.ReplyPool[int]
	ctx, requests := t.Context(), make(chan chans.Reply[int])
	defer close(requests)
	go func() {
		for reply := range requests {
			reply.Send(1)
		}
	}()
	if n := testing.AllocsPerRun(1000, func() {
		reply := pool.Get()
		requests <- reply
		_, err := reply.Wait(ctx, time.Hour)
		wantError(t, err, nil)
	}); n != 0 {
		t.Errorf("%v allocations a request", n)
	}
}
