package report

// State says what a part of a time budget was spent on.
type State string

const (
	Running      State = "running"
	Runnable     State = "runnable"
	InGC         State = "gc"
	StopTheWorld State = "stop-the-world"
	OnLock       State = "lock"
	OnChannel    State = "channel"
	OnTimer      State = "timer"
	OnNetwork    State = "network"
	InSyscall    State = "syscall"
	OtherState   State = "other"
)

// Subject says whose time a budget divides.
type Subject string

const (
	// RunSubject is the critical path of main, a test or a benchmark.
	RunSubject Subject = "run"
	// RequestsSubject is the critical paths of all requests, summed.
	RequestsSubject Subject = "requests"
	// WorkersSubject is the critical paths of the goroutines that did the work, where main only waits.
	WorkersSubject Subject = "workers"
	// GoroutinesSubject is a sum over goroutines, as a profile gives it. It is no critical path.
	GoroutinesSubject Subject = "goroutines"
)

// Time says where the subject's time went.
type Time struct {
	Seconds float64 `json:"seconds"`
	Subject Subject `json:"subject"`
	// Parts add up to 1, the largest first.
	Parts []Part `json:"parts"`
	// Coverage is the share of a large trace that was walked. It is left out if all of it was.
	Coverage float64 `json:"coverage,omitempty"`
}

// Part is a share of a budget that one line spent in one state.
type Part struct {
	Share float64 `json:"share"`
	State State   `json:"state"`
	// What says more than State does, as in "waiting for the database". It may be empty.
	What     string    `json:"what,omitempty"`
	Location *Location `json:"location,omitempty"`
	// Caller is the user's line that called Location's function.
	Caller *Location `json:"caller,omitempty"`
	// Via is the wait through which the subject was held up by this part.
	Via *Location `json:"via,omitempty"`
	// HeldBy names the endpoint or the background job that spent the time, if it was not the subject.
	HeldBy string `json:"held_by,omitempty"`
}

// Cores divides the time of the cores that the program could use.
type Cores struct {
	Count int `json:"count"`
	// Used is the mean number of them that were not idle.
	Used float64 `json:"used"`
	// Parts add up to 1, of Count times the run's length. One is named "idle".
	Parts []CPUClass `json:"parts"`
}

// GainBasis is what a gain is a share of.
type GainBasis string

const (
	OfWall GainBasis = "wall"
	OfP99  GainBasis = "p99"
	OfCPU  GainBasis = "cpu"
)

// Gain is the share that a fix should save, estimated from the trace.
type Gain struct {
	Of GainBasis `json:"of"`
	// Low is nil if High is only an upper bound.
	Low  *float64 `json:"low,omitempty"`
	High float64  `json:"high"`
}
