package ledger

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"sync"

	"golang.org/x/exp/trace"

	"github.com/schedscope/schedscope/internal/accounts"
)

// stack is a distinct stack, with what the ledger asks of it on every event.
type stack struct {
	frames       accounts.Stack
	syncReason   accounts.Reason // what the trace's catch-all "sync" means here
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

func framesOf(handle trace.Stack) (frames accounts.Stack) {
	for frame := range handle.Frames() {
		frames = append(frames, accounts.Frame{Function: frame.Func, File: frame.File, Line: int(frame.Line)})
	}
	// Samples have these outermost frames and events don't, which would keep them from lining up.
	for len(frames) > 1 && slices.Contains([]string{"runtime.goexit", "runtime.main"}, frames[len(frames)-1].Function) {
		frames = frames[:len(frames)-1]
	}
	return frames
}

func newStack(frames accounts.Stack) *stack {
	s := &stack{frames: frames}
	s.housekeeping = frames.Has("runtime.gcStart", "runtime.gcMarkDone", "runtime.stopTheWorld", "runtime.sigenable", "runtime.sigdisable")
	switch {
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

// parkedReason infers the reason for a wait that began before the trace did, which has no label.
func (s *stack) parkedReason() accounts.Reason {
	switch has := s.frames.Has; {
	case s.housekeeping:
		return accounts.Internal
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
