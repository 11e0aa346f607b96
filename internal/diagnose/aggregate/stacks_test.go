package aggregate

import (
	"testing"

	"golang.org/x/exp/trace"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// The first collection waits on a channel for one worker a P, which on a large machine looks like a ticker.
func TestTheRuntimesOwnChannelsAreNoWaitOfTheProgram(t *testing.T) {
	for caller, want := range map[string]summary.Reason{
		"runtime.gcStart":   summary.Internal,
		"runtime.sigenable": summary.Internal,
		"main.next":         summary.Receive,
	} {
		at := newStack(summary.Stack{{Function: "runtime.chanrecv1"}, {Function: caller}, {Function: "main.main"}})
		if got, parked := stopReason(trace.GoWaiting, "chan receive", at), at.parkedReason(); got != want || parked != want {
			t.Errorf("under %s it waits %v, or %v if parked; want %v", caller, got, parked, want)
		}
	}
}
