package aggregate

import (
	"math"

	"golang.org/x/exp/trace"
)

const chunkSteps = 1 << 12

// chunk is a run of steps from one decoder. A whole generation's may wait
// for their turn, so nearly all are packed into half of their size.
type chunk struct {
	packed []packedStep
	wide   []step // those that don't fit, in order
	stacks []*stack
	// These are of the step that was last put in or taken out.
	at      trace.Time
	subject uint64
}

type packedStep struct {
	subject, actor int32 // less the subject before, and less this one
	// extra is the thread or the detail, since no kind has both.
	extra uint32
	after uint16 // nanoseconds since the step before
	stack uint16
	proc  int16
	kind  stepKind
	to    trace.GoState
}

// These mark a step that is in wide, and one with no actor.
const (
	wideStep = ^stepKind(0)
	noActor  = math.MinInt32
)

func (c *chunk) full() bool { return len(c.packed) == chunkSteps }

func (c *chunk) put(s *step) {
	after, subject, actor := uint64(s.at-c.at), int64(s.subject-c.subject), int64(s.actor)-int64(s.subject)
	c.at, c.subject = s.at, s.subject
	fits := after|uint64(s.stack) <= math.MaxUint16 && subject == int64(int32(subject))
	if s.actor <= 0 {
		actor = noActor
	} else if actor <= noActor || actor > math.MaxInt32 {
		fits = false
	}
	c.packed = c.packed[:len(c.packed)+1]
	p := &c.packed[len(c.packed)-1]
	if !fits {
		p.kind, c.wide = wideStep, append(c.wide, *s)
		return
	}
	p.subject, p.actor, p.extra, p.after, p.stack = int32(subject), int32(actor), uint32(s.thread)|s.detail, uint16(after), uint16(s.stack)
	p.proc, p.kind, p.to = s.proc, s.kind, s.to
}

// sealed returns the chunk ready to take from.
func (c *chunk) sealed(stacks []*stack) chunk {
	return chunk{packed: c.packed, wide: c.wide, stacks: stacks}
}

// take must not be called once packed is empty.
func (c *chunk) take(s *step) {
	if p := &c.packed[0]; p.kind == wideStep {
		*s, c.wide = c.wide[0], c.wide[1:]
	} else {
		s.at, s.subject, s.actor = c.at+trace.Time(p.after), c.subject+uint64(p.subject), trace.NoGoroutine
		if p.actor != noActor {
			s.actor = trace.GoID(s.subject) + trace.GoID(p.actor)
		}
		s.thread, s.detail, s.stack, s.proc, s.kind, s.to = threadID(p.extra), p.extra, stackID(p.stack), p.proc, p.kind, p.to
	}
	c.packed, c.at, c.subject = c.packed[1:], s.at, s.subject
}
