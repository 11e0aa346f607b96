package ledger

import (
	"encoding/binary"
	"slices"
	"strings"

	"golang.org/x/exp/trace"

	"github.com/schedscope/schedscope/internal/accounts"
)

// stack is a distinct stack, with what the ledger asks of it on every event.
type stack struct {
	frames       accounts.Stack
	syncReason   accounts.Reason // what the trace's catch-all "sync" means here
	writesSocket bool
}

// stackTable gives equal stacks one pointer across generations, each of which numbers its own.
type stackTable struct {
	generation map[trace.Stack]*stack
	byPCs      map[string]*stack
	key        []byte
}

func (t *stackTable) intern(handle trace.Stack) *stack {
	if known, ok := t.generation[handle]; ok {
		return known
	}
	t.key = t.key[:0]
	for frame := range handle.Frames() {
		t.key = binary.AppendUvarint(t.key, frame.PC)
		t.key = binary.AppendUvarint(t.key, frame.Line)
	}
	known, ok := t.byPCs[string(t.key)]
	if !ok {
		known = newStack(handle)
		t.byPCs[string(t.key)] = known
	}
	t.generation[handle] = known
	return known
}

func newStack(handle trace.Stack) *stack {
	var frames accounts.Stack
	for frame := range handle.Frames() {
		frames = append(frames, accounts.Frame{Function: frame.Func, File: frame.File, Line: int(frame.Line)})
	}
	// Samples have these outermost frames and events don't, which would keep them from lining up.
	for len(frames) > 1 && slices.Contains([]string{"runtime.goexit", "runtime.main"}, frames[len(frames)-1].Function) {
		frames = frames[:len(frames)-1]
	}
	s := &stack{frames: frames}
	switch {
	case frames.Has("runtime.gcStart", "runtime.gcMarkDone", "runtime.stopTheWorld"):
	case frames.Has(accounts.LockCalls...):
		s.syncReason = accounts.Lock
	case frames.Has("sync.(*WaitGroup)."):
		s.syncReason = accounts.WaitGroup
	case frames.Has("internal/poll.(*fdMutex)."):
		s.syncReason = accounts.Lock
	}
	s.writesSocket = slices.ContainsFunc(frames, func(f accounts.Frame) bool {
		return f.Is("net.") && strings.Contains(strings.ToLower(f.Function), "write")
	})
	return s
}

// reason translates the trace's word for why a goroutine blocked at s.
func (s *stack) reason(label string) accounts.Reason {
	switch label {
	case "chan send":
		return accounts.Send
	case "chan receive":
		return accounts.Receive
	case "select":
		return accounts.Select
	case "sync.(*Cond).Wait":
		return accounts.Cond
	case "sync":
		return s.syncReason
	case "network":
		return accounts.Network
	case "sleep":
		return accounts.Sleep
	case "forever":
		return accounts.Forever
	}
	return accounts.Internal
}

// parkedReason infers the reason for a wait that began before the trace did, which has no label.
func (s *stack) parkedReason() accounts.Reason {
	switch has := s.frames.Has; {
	case has("runtime.chansend"):
		return accounts.Send
	case has("runtime.chanrecv"):
		return accounts.Receive
	case has("runtime.selectgo"):
		return accounts.Select
	case has("runtime.block"):
		return accounts.Forever
	case has("internal/poll.runtime_pollWait"):
		return accounts.Network
	case has("time.Sleep"):
		return accounts.Sleep
	case s.syncReason == accounts.Internal && has("sync.(*Cond).Wait"):
		return accounts.Cond
	}
	return s.syncReason
}
