package summary

import "time"

// Slot is one of a bounded number of stretches that a recording is divided into.
// All but the last are equally long. Its times are summed over goroutines.
type Slot struct {
	Start, Length time.Duration

	Busy     time.Duration // as Run.Busy
	Runnable time.Duration
	// Blocked and InSyscall leave out the runtime's goroutines.
	Blocked, InSyscall time.Duration
	Marking, Paused    time.Duration // as in GC
	Threads            int           // seen by its end
}

// SchedDelay counts the times that goroutines got a P, and how long they had been ready for one.
type SchedDelay struct {
	Count int64
	Delay time.Duration
}
