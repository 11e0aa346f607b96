// Package wakegraph keeps what each goroutine did and who woke it, and walks critical paths over that.
//
// A trace is cut into windows of equally many segments. Memory is bounded by keeping only a sample of them.
package wakegraph

import "time"

// GoID is the low bits of a goroutine's ID. Zero is none.
type GoID uint32

// Main is the ID that the runtime gives to the main goroutine.
const Main GoID = 1

// State is what a goroutine does during a segment.
type State uint8

const (
	Running State = iota
	// Assisting is running on the GC's behalf.
	Assisting
	InSyscall
	Runnable
	Waiting
	// Late is the end of a wait for a timer or the network, in which no P was free to notice that it was over.
	Late
	// Unborn lasts until a goroutine is created. Its Waker is the creator, or none for a time.AfterFunc.
	Unborn
	// Stopped is a stop of the world. Only steps of a path have it.
	Stopped
	// Unknown is the part of a path that is older than the windows at hand.
	Unknown
	// Idle is the part of a run after the goroutines that were walked had finished.
	Idle
)

// Segment is a stretch of one goroutine's life in one state. It belongs to the window in which it ends.
type Segment struct {
	Start, End time.Duration
	G          GoID
	// Waker ended a wait. Together with End it is an edge of the graph.
	Waker GoID
	// Request is the handle of the request that G was serving, or zero.
	Request uint32
	// Site is the ID of the site at which G waits or last waited. If it runs, that of its group's start.
	Site int32
	// P is the one that G ran on, or went on to run on. It is negative if there was none.
	P     int16
	State State
}

// Pause is a stop of the world, and the site of the call that asked for it.
type Pause struct {
	Start, End time.Duration
	Site       int32
}

// Sample is a CPU sample. Index is its place among the run's distinct samples.
type Sample struct {
	At    time.Duration
	G     GoID
	Index int32
}

// Usage is the time that cores had spent on goroutines, summed, up to some moment.
type Usage struct {
	At, Busy time.Duration
}
