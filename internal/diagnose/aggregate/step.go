package aggregate

import (
	"golang.org/x/exp/trace"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// step is an event cut down to what the book needs. Fields that its kind does not need mean nothing.
type step struct {
	at trace.Time
	// subject is the goroutine or P that changes, or a metric's value.
	subject uint64
	actor   trace.GoID // the goroutine on the thread
	thread  threadID
	stack   stackID // the subject's if it stops or is restated; otherwise the actor's
	// detail is a new goroutine's own stack, or the summary.Reason for a stop.
	detail uint32
	proc   int16
	kind   stepKind
	to     trace.GoState
}

// threadID keeps the low bits, which is enough to tell a process's threads apart.
type threadID uint32

const noThread = ^threadID(0)

// stackID is an index into a chunk's stacks.
type stackID uint32

type stepKind uint8

const (
	tick     stepKind = iota // only time passes
	boundary                 // of a generation; its time is the reader's guess
	goroutineMoves
	goroutineRestated
	procStarts
	procStops
	procRestated
	cpuSample
	procsMetric
	heapMetric
	busyWorkerLabel
	idleWorkerLabel
	markBegins
	markEnds
	assistBegins
	assistEnds
	sweepBegins
	sweepEnds
	pauseBegins
	pauseEnds
)

func (s *step) reason() summary.Reason { return summary.Reason(s.detail) }
