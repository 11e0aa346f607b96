package summary

import (
	"slices"
	"time"
)

// Log is what a GODEBUG=schedtrace log says of one process.
type Log struct {
	Records []Record // in order of time
	// Read counts all records in the text, and Processes those that printed them.
	Read, Processes int
}

// Unknown stands for a value that was trimmed from a record, or torn.
const Unknown = -1

// Record is the scheduler's state at one moment.
type Record struct {
	At time.Duration // since the process started

	Procs, IdleProcs     int
	Threads, IdleThreads int
	Global, Local        int // runnable goroutines in the global queue, and in all of the Ps' own
	Goroutines           int // only with scheddetail
}

// Limit is a container's bound on a run's CPU.
type Limit struct {
	Cores float64
	// Periods counts the kernel's accounting periods during the run; it is zero if the user only named the limit.
	// In Throttled of them the process was held back, for ThrottledTime summed over CPUs.
	Periods, Throttled int
	ThrottledTime      time.Duration
	// Ignored says why the runtime did not follow the limit.
	Ignored LimitIgnoredReason
}

// LimitIgnoredReason is a reason for which GOMAXPROCS does not follow a container's limit.
type LimitIgnoredReason uint8

const (
	UnknownReason LimitIgnoredReason = iota
	ProcsSet                         // in the environment
	OldToolchain                     // before Go 1.25
	OldGoLine                        // or GODEBUG=containermaxprocs=0, which such a line implies
)

// Procs is GOMAXPROCS in the last record that has it, since a program may change it as it starts. It is zero if none has.
func (l Log) Procs() int {
	for _, record := range slices.Backward(l.Records) {
		if record.Procs != Unknown {
			return record.Procs
		}
	}
	return 0
}

// Duration is zero if the records have no times.
func (l Log) Duration() time.Duration {
	if l.Records[0].At == Unknown {
		return 0
	}
	return l.Records[len(l.Records)-1].At - l.Records[0].At
}
