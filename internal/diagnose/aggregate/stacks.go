package aggregate

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"sync"

	"golang.org/x/exp/trace"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// stack is a distinct stack, with what the ledger asks of it on every event.
type stack struct {
	frames       summary.Stack
	syncReason   summary.Reason // what the trace's catch-all "sync" means here
	writesSocket bool
	housekeeping bool // the runtime has borrowed the goroutine, so a wait here is not the program's

	// These remember the book's last look-ups, and only its goroutine touches them.
	lastSite    *site
	lastStarted startedGroup
}

var errTooManyStacks = errors.New("the trace has more distinct stacks than the limit of 500,000, or of 20 million frames. Record a shorter one")

// stackTable gives equal stacks one pointer across generations, each of which numbers its own.
type stackTable struct {
	mu         sync.Mutex
	byPCs      map[string]*stack
	key        []byte
	stacksLeft int
	framesLeft int
}

func newStackTable(limit limits) *stackTable {
	return &stackTable{byPCs: map[string]*stack{"": {}}, stacksLeft: limit.stacks, framesLeft: limit.frames}
}

// empty returns the stack of events that have none.
func (t *stackTable) empty() *stack {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.byPCs[""]
}

func (t *stackTable) intern(handle trace.Stack) (*stack, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.key = t.key[:0]
	for frame := range handle.Frames() {
		t.key = binary.AppendUvarint(t.key, frame.PC)
		t.key = binary.AppendUvarint(t.key, frame.Line)
	}
	known, ok := t.byPCs[string(t.key)]
	if !ok {
		known = newStack(framesOf(handle))
		if t.stacksLeft, t.framesLeft = t.stacksLeft-1, t.framesLeft-len(known.frames); t.stacksLeft < 0 || t.framesLeft < 0 {
			return nil, errTooManyStacks
		}
		t.byPCs[string(t.key)] = known
	}
	return known, nil
}

func framesOf(handle trace.Stack) (frames summary.Stack) {
	for frame := range handle.Frames() {
		frames = append(frames, summary.Frame{Function: frame.Func, File: frame.File, Line: int(frame.Line)})
	}
	// Samples have these outermost frames and events don't, which would keep them from lining up.
	for len(frames) > 1 && slices.Contains([]string{"runtime.goexit", "runtime.main"}, frames[len(frames)-1].Function) {
		frames = frames[:len(frames)-1]
	}
	return frames
}

func newStack(frames summary.Stack) *stack {
	s := &stack{frames: frames}
	s.housekeeping = frames.Has("runtime.gcStart", "runtime.gcMarkDone", "runtime.stopTheWorld", "runtime.sigenable", "runtime.sigdisable")
	switch {
	case frames.Has(summary.LockCalls...):
		s.syncReason = summary.Lock
	case frames.Has("sync.(*WaitGroup)."):
		s.syncReason = summary.WaitGroup
	case frames.Has("internal/poll.(*fdMutex)."):
		s.syncReason = summary.Lock
	}
	s.writesSocket = slices.ContainsFunc(frames, func(f summary.Frame) bool {
		return f.Is("net.") && strings.Contains(strings.ToLower(f.Function), "write")
	})
	return s
}

// parkedReason infers the reason for a wait that began before the trace did, which has no label.
func (s *stack) parkedReason() summary.Reason {
	switch has := s.frames.Has; {
	case s.housekeeping:
		return summary.Internal
	case has("runtime.chansend"):
		return summary.Send
	case has("runtime.chanrecv"):
		return summary.Receive
	case has("runtime.selectgo"):
		return summary.Select
	case has("runtime.block"):
		return summary.Forever
	case has("internal/poll.runtime_pollWait"):
		return summary.Network
	case has("time.Sleep"):
		return summary.Sleep
	case s.syncReason == summary.Internal && has("sync.(*Cond).Wait"):
		return summary.Cond
	}
	return s.syncReason
}
