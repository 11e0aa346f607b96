package summary

// Facts say what a recording holds, and what is known of the run. The zero value of each means no, or not known.
type Facts struct {
	HasEvents  bool // each goroutine's changes of state
	HasSamples bool // CPU samples
	HasWakers  bool // who woke whom

	Cores int    // the most CPUs that the program could use
	OS    string // as in GOOS

	// Finished is set if the program ended by itself, so that the recording is of a whole job.
	Finished bool
	// Failed is set if it exited with an error, panicked or was killed by someone else.
	Failed bool
	// CutShort is set if the recording ended before it was meant to, for a reason that a note gives.
	CutShort bool
	// Caveat is a clause that says why the run may not show what the user meant it to, as in "the program panicked".
	// A recording with one is never healthy.
	Caveat string

	Remote    bool // fetched from a running server's URL
	UnderLoad bool // covers only the time of a --load
	Test      bool
	Benchmark bool
}
