package aggregate

import (
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// stack is a distinct stack, with what the Aggregator asks of it on every event.
type stack struct {
	frames       summary.Stack
	writesSocket bool
	awaitsServer bool
	transfer     summary.Transfer

	// These cache the last look-ups.
	lastSite    *site
	lastStarted startedGroup
}

func newStack(frames summary.Stack) *stack {
	writesSocket := slices.ContainsFunc(frames, func(f summary.Frame) bool {
		return f.Is("net.") && strings.Contains(strings.ToLower(f.Function), "write")
	})
	return &stack{
		frames: frames, writesSocket: writesSocket, awaitsServer: frames.AwaitsServer(), transfer: frames.Transfer(),
	}
}

// reasons translates the stream's. Those that are left out are summary.Internal.
var reasons = [256]summary.Reason{
	exectrace.Preempted: summary.Preempted,
	exectrace.Yielded:   summary.Yielded,
	exectrace.Coroutine: summary.Coroutine,
	exectrace.Suspended: summary.GCWait,
	exectrace.GCWait:    summary.GCWait,
	exectrace.Send:      summary.Send,
	exectrace.Receive:   summary.Receive,
	exectrace.Select:    summary.Select,
	exectrace.Cond:      summary.Cond,
	exectrace.Lock:      summary.Lock,
	exectrace.WaitGroup: summary.WaitGroup,
	exectrace.Network:   summary.Network,
	exectrace.Sleep:     summary.Sleep,
	exectrace.Forever:   summary.Forever,
}
