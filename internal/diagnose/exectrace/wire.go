package exectrace

import "encoding/binary"

// The wire format has no specification but Go's source: see internal/trace/tracev2/events.go there.

// These are the formats that the decoder knows, by the release that brought each. Events have no length, so one
// unknown type would make the rest of its batch unreadable: never guess at a new format.
const (
	format122 = 22
	format123 = 23 // adds coroutines, statuses with stacks, and experiments
	format125 = 25 // moves the frequency into a sync batch
	format126 = 26 // marks the end of each generation
)

func knownFormat(format int) bool {
	return format == format122 || format == format123 || format == format125 || format == format126
}

// The types of record.
const (
	wireBatch = iota + 1
	wireStacks
	wireStack
	wireStrings
	wireString
	wireSamples
	wireSample
	wireFrequency
	wireProcsChange
	wireProcStart
	wireProcStop
	wireProcSteal
	wireProcStatus
	wireGoCreate
	wireGoCreateSyscall
	wireGoStart
	wireGoDestroy
	wireGoDestroySyscall
	wireGoStop
	wireGoBlock
	wireGoUnblock
	wireSyscallBegin
	wireSyscallEnd
	wireSyscallEndBlocked
	wireGoStatus
	wireSTWBegin
	wireSTWEnd
	wireGCActive
	wireGCBegin
	wireGCEnd
	wireSweepActive
	wireSweepBegin
	wireSweepEnd
	wireAssistActive
	wireAssistBegin
	wireAssistEnd
	wireHeapAlloc
	wireHeapGoal
	wireLabel
	wireTaskBegin
	wireTaskEnd
	wireRegionBegin
	wireRegionEnd
	wireLog
	wireGoSwitch
	wireGoSwitchDestroy
	wireGoCreateBlocked
	wireGoStatusStack
	wireExperimentalBatch
	wireSync
	wireClockSnapshot
	wireEndOfGeneration

	// wireAllocFree is the first of the nine types of GODEBUG=traceallocfree=1, which the stream leaves out.
	wireAllocFree = 128
)

// wireFields is the number of varints after the type of each event, its time included. It is zero for the rest.
var wireFields = [256]uint8{
	wireProcsChange: 3, wireProcStart: 3, wireProcStop: 1, wireProcSteal: 4, wireProcStatus: 3,

	wireGoCreate: 4, wireGoCreateBlocked: 4, wireGoCreateSyscall: 2, wireGoDestroy: 1, wireGoDestroySyscall: 1,
	wireGoStart: 3, wireGoStop: 3, wireGoBlock: 3, wireGoUnblock: 4, wireGoSwitch: 3, wireGoSwitchDestroy: 3,
	wireSyscallBegin: 3, wireSyscallEnd: 1, wireSyscallEndBlocked: 1, wireGoStatus: 4, wireGoStatusStack: 5,

	wireSTWBegin: 3, wireSTWEnd: 1, wireGCActive: 2, wireGCBegin: 3, wireGCEnd: 2,
	wireSweepActive: 2, wireSweepBegin: 2, wireSweepEnd: 3, wireAssistActive: 2, wireAssistBegin: 2, wireAssistEnd: 1,
	wireHeapAlloc: 2, wireHeapGoal: 2,

	wireLabel: 2, wireTaskBegin: 5, wireTaskEnd: 3, wireRegionBegin: 4, wireRegionEnd: 4, wireLog: 5,

	wireAllocFree: 4, 4, 2, 3, 3, 2, 3, 3, 2,
}

const (
	maxBatchSize   = 64 << 10
	maxBatchHeader = 2 + 4*binary.MaxVarintLen64
	// maxEventSize is a power of two that is more than a type and five varints.
	maxEventSize = 64
	// wireNoThread is the thread of the batches that the tracer writes for no thread.
	wireNoThread = 1<<64 - 1
)

// wireGoStates translates the state in a goroutine's status.
var wireGoStates = [...]State{1: Runnable, 2: Running, 3: Syscall, 4: Waiting}

// procState is a P's state, as its status gives it.
type procState uint8

const (
	procUnknown procState = iota
	procRunning
	procIdle
	procSyscall
	// procAbandoned is in a syscall, on a thread that is not known or is gone.
	procAbandoned
)

// fieldReader reads the records of a table. After a bad one it gives zeros.
type fieldReader struct {
	data []byte
	bad  bool
}

func (r *fieldReader) more() bool { return len(r.data) > 0 && !r.bad }

func (r *fieldReader) uvarint() uint64 {
	value, n := binary.Uvarint(r.data)
	if n <= 0 || r.bad {
		r.bad = true
		return 0
	}
	r.data = r.data[n:]
	return value
}

// expect reads the type of a record.
func (r *fieldReader) expect(recordType byte) {
	if len(r.data) == 0 || r.data[0] != recordType {
		r.bad = true
		return
	}
	r.data = r.data[1:]
}

func (r *fieldReader) skip(n uint64) {
	if n > uint64(len(r.data)) {
		r.bad = true
		return
	}
	r.data = r.data[n:]
}
