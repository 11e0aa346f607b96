package exectrace

import (
	"encoding/binary"
	"strings"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// StackID and StringID are dense, and hold for the whole trace. Equal values have equal IDs.
type (
	StackID  uint32
	StringID uint32
)

// These are the IDs of the empty stack and the empty string.
const (
	NoStack  StackID  = 0
	NoString StringID = 0
)

// Tables resolves the IDs that have been given out so far. It never changes, so any goroutine may read it.
type Tables struct {
	// Stacks have the innermost frame first. A function that recurs is kept only where it is innermost,
	// and runtime.goexit and runtime.main are left out.
	Stacks  []summary.Stack
	Strings []string
}

// tableLimits bound the memory of the tables, and of consumers that keep something for each stack.
type tableLimits struct {
	stacks, frames, strings int
}

var defaultLimits = tableLimits{stacks: 100_000, frames: 2_000_000, strings: 100_000}

const (
	// shortStack is how many inner frames a stack keeps once the limits are passed.
	shortStack = 6
	// otherName replaces each new name once the limit is passed.
	otherName = "(other)"
)

type frameID uint32

type internedFrame struct {
	summary.Frame
	function uint32 // equal for frames of one function
}

// Interner builds Tables.
type Interner struct {
	tables  Tables
	reasons []stackReasons // by StackID
	limits  tableLimits

	stackIDs    map[string]StackID
	stringIDs   map[string]StringID
	frameIDs    map[summary.Frame]frameID
	functionIDs map[string]uint32
	frames      []internedFrame
	frameCount  int // in all stacks

	// lastSeen has, for each function, the number of the last call of fold that met it.
	lastSeen []uint64
	folds    uint64
	key      []byte

	shortenedStacks, droppedNames bool
}

// NewInterner returns an Interner that has only the empty stack and the empty string.
func NewInterner() *Interner { return newInterner(defaultLimits) }

func newInterner(limits tableLimits) *Interner {
	return &Interner{
		tables:      Tables{Stacks: []summary.Stack{nil}, Strings: []string{""}},
		reasons:     []stackReasons{reasonsOf(nil)},
		limits:      limits,
		stackIDs:    map[string]StackID{"": NoStack},
		stringIDs:   map[string]StringID{"": NoString},
		frameIDs:    map[summary.Frame]frameID{},
		functionIDs: map[string]uint32{},
	}
}

// Tables returns all that has been interned so far.
func (in *Interner) Tables() Tables { return in.tables }

// String returns the ID of s.
func (in *Interner) String(s string) StringID {
	if id, ok := in.stringIDs[s]; ok {
		return id
	}
	if len(in.tables.Strings) > in.limits.strings && s != otherName {
		in.droppedNames = true
		return in.String(otherName)
	}
	id := StringID(len(in.tables.Strings))
	s = strings.Clone(s)
	in.stringIDs[s] = id
	in.tables.Strings = append(in.tables.Strings, s)
	return id
}

// Stack returns the ID of a stack, once that is folded.
func (in *Interner) Stack(stack summary.Stack) StackID {
	frames := make([]frameID, len(stack))
	for i, frame := range stack {
		frames[i] = in.frame(frame)
	}
	return in.stack(frames)
}

func (in *Interner) frame(frame summary.Frame) frameID {
	if id, ok := in.frameIDs[frame]; ok {
		return id
	}
	frame.Function = strings.Clone(frame.Function)
	frame.File = strings.Clone(frame.File)
	function, ok := in.functionIDs[frame.Function]
	if !ok {
		function = uint32(len(in.lastSeen))
		in.functionIDs[frame.Function] = function
		in.lastSeen = append(in.lastSeen, 0)
	}
	id := frameID(len(in.frames))
	in.frameIDs[frame] = id
	in.frames = append(in.frames, internedFrame{frame, function})
	return id
}

// stack interns frames, which it overwrites. Past the limits a new stack keeps only its innermost frames and
// its outermost. Past twice the limit on stacks it keeps two frames, so the program's size bounds the rest.
func (in *Interner) stack(frames []frameID) StackID {
	frames = in.fold(frames)
	id, ok := in.find(frames)
	if count := len(in.tables.Stacks); !ok && (count > in.limits.stacks || in.frameCount > in.limits.frames) {
		keep := shortStack
		if count > 2*in.limits.stacks {
			keep = 1
		}
		if len(frames) > keep+1 {
			in.shortenedStacks = true
			frames = append(frames[:keep], frames[len(frames)-1])
			id, ok = in.find(frames)
		}
	}
	if ok {
		return id
	}
	stack := make(summary.Stack, len(frames))
	for i, frame := range frames {
		stack[i] = in.frames[frame].Frame
	}
	id = StackID(len(in.tables.Stacks))
	in.stackIDs[string(in.key)] = id
	in.tables.Stacks = append(in.tables.Stacks, stack)
	in.reasons = append(in.reasons, reasonsOf(stack))
	in.frameCount += len(frames)
	return id
}

// find looks frames up, and leaves their key in in.key.
func (in *Interner) find(frames []frameID) (StackID, bool) {
	in.key = in.key[:0]
	for _, frame := range frames {
		in.key = binary.LittleEndian.AppendUint32(in.key, uint32(frame))
	}
	id, ok := in.stackIDs[string(in.key)]
	return id, ok
}

// fold keeps only the innermost frame of each function, since a recursion that branches has a different stack
// for each path. The outermost function stays outermost, because it names the goroutine.
func (in *Interner) fold(frames []frameID) []frameID {
	// Samples have these frames and other events don't, which would keep them from lining up.
	for len(frames) > 1 {
		if name := in.frames[frames[len(frames)-1]].Function; name != "runtime.goexit" && name != "runtime.main" {
			break
		}
		frames = frames[:len(frames)-1]
	}
	if len(frames) == 0 {
		return frames
	}
	in.folds++
	outermost := frames[len(frames)-1]
	kept := frames[:0]
	for _, frame := range frames {
		if function := in.frames[frame].function; in.lastSeen[function] != in.folds {
			in.lastSeen[function] = in.folds
			kept = append(kept, frame)
		}
	}
	if in.frames[kept[len(kept)-1]].function != in.frames[outermost].function {
		kept = append(kept, outermost)
	}
	return kept
}
