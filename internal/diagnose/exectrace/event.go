package exectrace

import "time"

// Event is one thing that happened. It has no pointers, and its Kind says which fields are set.
type Event struct {
	// Time counts from the start of the trace, and never goes back.
	Time time.Duration
	// GoID is the runtime's number for G, or zero if there is none.
	GoID uint64
	// Value is a metric's value, or a task's ID.
	Value uint64

	// G is the goroutine that changes state. For the other kinds it is the one on the thread, if any.
	G Slot
	// Stack is G's own.
	Stack StackID
	// By is the goroutine that created or unblocked G, and ByStack is where it did so.
	By      Slot
	ByStack StackID

	Thread Thread
	Name   StringID
	P      Proc
	// Detail is an index into the batch's Details. Use Batch.Parent and Batch.Message.
	Detail uint16

	Kind     Kind
	From, To State
	Reason   Reason
}

// Slot is a small number for a live goroutine, fit to index a slice. It is given out by a GoCreate or by a
// goroutine's first GoStatus, and may be given out again after the GoExit.
type Slot uint32

// Proc is the ID of a P.
type Proc int16

// Thread is the low bits of an OS thread's ID, which are enough to tell a process's threads apart.
type Thread uint32

// These stand for none.
const (
	NoSlot   Slot   = 0
	NoProc   Proc   = -1
	NoThread Thread = 1<<32 - 1
)

// Kind is the type of an event.
type Kind uint8

// The kinds up to GoStatus are about a goroutine's state, and have From and To.
const (
	// GoCreate has the new goroutine's first frame in Stack, and the go statement in ByStack.
	// To is Runnable, or Waiting for a coroutine, or Syscall for a C thread that calls into Go.
	GoCreate Kind = iota + 1
	GoStart
	// GoStop leaves G runnable. It has Stack, Reason, and the runtime's word for the reason in Name.
	GoStop
	// GoBlock has Stack, Reason and Name, as GoStop does.
	GoBlock
	// GoUnblock has no By if the scheduler ran a timer or polled the network. A thread can also do those
	// while it has a goroutine, so By is not always the cause when a Sleep or a Network wait ends.
	GoUnblock
	// GoSyscallBegin has Stack. The thread keeps its P until a ProcStop says otherwise.
	GoSyscallBegin
	// GoSyscallEnd goes to Running, or to Runnable if the P was taken away.
	GoSyscallEnd
	GoExit
	// GoStatus is no transition: it repeats G's state, about once a second. If From is Undetermined, G is new
	// to the stream and has been in that state since time zero, however late the event comes.
	// It may have a Stack, and then has the Reason that the stack implies.
	GoStatus

	// ProcStart has a G if the thread is returning from a syscall.
	ProcStart
	// ProcStop has the thread that gave P up, or that took it from one in a syscall.
	ProcStop
	// ProcStatus is no transition. To is Running or Idle.
	ProcStatus

	// StopTheWorldBegin has Stack. It and the end have the runtime's reason in Name, such as "read mem stats".
	StopTheWorldBegin
	StopTheWorldEnd
	// GCBegin starts a mark phase, and has Stack. An Active event repeats that a range is still open.
	GCBegin
	GCActive
	GCEnd
	// AssistBegin has Stack.
	AssistBegin
	AssistActive
	AssistEnd
	// SweepBegin has Stack. A sweep belongs to P.
	SweepBegin
	SweepActive
	SweepEnd

	// GOMAXPROCS has Value. It comes with each change, and is repeated now and then.
	GOMAXPROCS
	// HeapAlloc and HeapGoal have bytes in Value.
	HeapAlloc
	HeapGoal

	// CPUSample has Stack. If its goroutine is not live at that point of the stream, it has a GoID but no G.
	CPUSample
	// Label has Name, which holds until G stops: "GC (dedicated)", "GC (fractional)" or "GC (idle)".
	Label

	// TaskBegin has the task in Value, Name, Stack and a Batch.Parent.
	TaskBegin
	// TaskEnd has the task in Value, and Stack.
	TaskEnd
	// RegionBegin and RegionEnd have the task in Value (zero for none), Name and Stack.
	RegionBegin
	RegionEnd
	// Log has the task in Value, the category in Name, Stack and a Batch.Message.
	Log
)

// State is what a goroutine or a P is doing.
type State uint8

const (
	Undetermined State = iota
	NotExist
	Runnable
	Running
	Waiting
	Syscall
	Idle // of a P only
)

func (s State) String() string {
	return [...]string{"undetermined", "not existing", "runnable", "running", "waiting", "in a syscall", "idle"}[s]
}

// Batch is a run of events, in order. It is reused once Consume returns, but a copy of its Tables stays valid.
type Batch struct {
	Events  []Event
	Details []Detail
	// Slots is more than any Slot so far.
	Slots int
	Tables
}

// Detail is what does not fit in an Event.
type Detail struct {
	Parent  uint64
	Message string
}

// Parent returns the parent task of a TaskBegin, or zero.
func (b *Batch) Parent(e *Event) uint64 { return b.Details[e.Detail].Parent }

// Message returns the text of a Log. Clone it to keep it, since it shares memory with many others.
func (b *Batch) Message(e *Event) string { return b.Details[e.Detail].Message }

// Consumer is given each batch in turn, and must not change it.
type Consumer interface {
	Consume(*Batch)
}

// ConsumerFunc makes a Consumer of a function.
type ConsumerFunc func(*Batch)

// Consume calls f.
func (f ConsumerFunc) Consume(b *Batch) { f(b) }
