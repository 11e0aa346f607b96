package capture

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report/units"
)

// Stop says whether schedscope ended the run, and why.
type Stop uint8

const (
	NotStopped Stop = iota
	AtLimit
	OnRequest
	AfterLoad
	AtSizeLimit
)

// Result is where a run was recorded, and how it ended.
type Result struct {
	Path    string   // the file is empty if the program died before any was written
	Dumps   []string // the goroutine dumps from before and after the trace, which may not exist
	Stopped Stop
	Elapsed time.Duration
	State   *os.ProcessState

	LeftChildren bool // processes that it started outlived it
	UnderLoad    bool
	LoadFailure  error
	Limit        *summary.Limit // nil unless a container limits the CPU

	markers          markers
	flushed          bool  // the recording was closed
	stoppedByProgram bool  // which called trace.Stop
	writeError       error // why the trace could not grow
}

// Covering returns the result for a trace of that length. A program that calls trace.Stop on its way out has left
// nothing out, since starting and exiting take up to a fifth of a short run.
func (r Result) Covering(traced time.Duration) Result {
	if traced >= r.Elapsed*4/5 {
		r.stoppedByProgram = false
	}
	return r
}

// Deadlocked reports whether the runtime itself found that no goroutine could run again.
func (r Result) Deadlocked() bool { return r.markers.deadlock && r.State.ExitCode() == 2 }

// Failed reports whether the program ended badly, and not because schedscope stopped it.
func (r Result) Failed() bool { return r.Stopped == NotStopped && !r.State.Success() }

// Complete reports whether the recording lasts to the end of the run. If it does not, Notes say why.
func (r Result) Complete() bool {
	return r.flushed && !r.stoppedByProgram && r.writeError == nil && !r.panicked()
}

func (r Result) panicked() bool { return r.markers.panicked && r.State.ExitCode() == 2 }

// executedAnother reports whether the profiler's timer outlived an exec, and killed the new program.
func (r Result) executedAnother() bool { return strings.Contains(r.State.String(), "profiling timer") }

// Caveat returns a clause that says why the run may not show the program's real work, or "".
func (r Result) Caveat() string {
	switch {
	case r.executedAnother():
		return "the program executed another"
	case r.Failed() && r.panicked():
		return "the program panicked"
	case r.Failed():
		return fmt.Sprintf("the program failed (%v)", r.State)
	case r.LoadFailure != nil:
		return "the load failed"
	case r.stoppedByProgram:
		return "the program stopped the trace"
	}
	return ""
}

// Notes says what a reader of the report should know about the run.
func (r Result) Notes() []string {
	notes := []string{r.endingNote(), r.recordingNote()}
	if r.LeftChildren {
		notes = append(notes, "The program left other processes running, which were killed. "+
			"If it turns itself into a daemon, run it in the foreground.")
	}
	if r.markers.ownTrace && !r.stoppedByProgram {
		notes = append(notes, "The program tried to start a trace of its own, and only one can run. "+ownTraceAdvice)
	}
	if r.markers.ownProfile {
		notes = append(notes, "The program started a CPU profile of its own, which shares schedscope's samples "+
			"and ends them when it stops. Turn it off for this run.")
	}
	return slices.DeleteFunc(notes, func(note string) bool { return note == "" })
}

const ownTraceAdvice = "Turn that off, or run it by itself and diagnose the trace that it writes."

// endingNote says how the run ended, unless that is as expected.
func (r Result) endingNote() string {
	switch elapsed := r.Elapsed.Round(100 * time.Millisecond); {
	case r.executedAnother():
		return "The program was killed by the CPU profiler's signal, which happens after syscall.Exec. " +
			"Diagnose the program that it executes instead."
	case r.Failed() && r.panicked():
		return "The program panicked (exit status 2). The report covers the run up to the panic."
	case r.Failed():
		return fmt.Sprintf("The program failed (%v). The report covers the run up to then.", r.State)
	case r.LoadFailure != nil:
		return fmt.Sprintf("The load %v, so the program may not have been doing what you meant to judge.", r.LoadFailure)
	case r.Stopped == AtLimit && r.UnderLoad:
		return fmt.Sprintf("The load had not ended after %v, so it was stopped. --duration changes the limit.", elapsed)
	case r.Stopped == AtLimit:
		return fmt.Sprintf("The program had not ended after %v, so it was stopped. --duration changes the limit.", elapsed)
	case r.Stopped == AtSizeLimit:
		return fmt.Sprintf("The trace reached its limit of %s after %v, so the program was stopped. "+
			"To see a later part, record the running program with --ready and --load, or by its URL.",
			units.Bytes(maxTraceBytes), elapsed)
	case r.Stopped == OnRequest:
		return fmt.Sprintf("The run was interrupted after %v.", elapsed)
	case r.Stopped == NotStopped && r.UnderLoad:
		return "The program ended before its load did."
	}
	return ""
}

// recordingNote says why part of the run is missing, unless the ending has said so.
func (r Result) recordingNote() string {
	switch {
	case r.writeError != nil:
		return fmt.Sprintf("Not all of the trace could be kept (%v). "+
			"Use a shorter --duration, or set TMPDIR to a directory with more room.", r.writeError)
	case r.stoppedByProgram:
		return "The program called trace.Stop, which stopped schedscope's trace, so the rest of the run is missing. " +
			ownTraceAdvice
	case r.flushed, r.panicked():
		return ""
	case r.Stopped != NotStopped:
		return "It was stopped before it had closed the trace, so up to its last second is missing."
	}
	return "The program ended before the trace was closed, so up to its last second is missing. " +
		"A signal, a fatal error, syscall.Exit or an exit from C does that."
}

// whyFull tries to add a block to a finished trace, because runtime/trace drops the errors of its writes.
func whyFull(trace string) error {
	file, err := os.OpenFile(trace, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	size, err := file.Seek(0, io.SeekEnd)
	if err == nil {
		_, err = file.Write(make([]byte, 4096))
		err = cmp.Or(err, file.Truncate(size))
	}
	// The file's name would mean nothing to the user.
	return errors.Unwrap(cmp.Or(err, file.Close()))
}
