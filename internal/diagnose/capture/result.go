package capture

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// Stop says whether schedscope ended the run, and why.
type Stop uint8

const (
	NotStopped Stop = iota
	AtLimit
	OnRequest
	AfterLoad
)

// Ending is how a run ended.
type Ending struct {
	Stopped Stop
	Elapsed time.Duration
	State   *os.ProcessState
	Flushed bool // the recording was closed

	UnderLoad   bool
	LoadFailure error
	Limit       *summary.Limit // nil unless a container limits the CPU

	signs      signs
	unwritten  error // why the trace could not grow
	leftOthers bool  // processes that it started outlived it
}

// Deadlocked reports whether the runtime itself found that no goroutine could run again.
func (e Ending) Deadlocked() bool { return e.signs.deadlock && e.State.ExitCode() == 2 }

// Notes says what a reader of the report should know about the run.
func (e Ending) Notes() (notes []string) {
	switch elapsed := e.Elapsed.Round(100 * time.Millisecond); {
	case e.LoadFailure != nil:
		notes = append(notes, fmt.Sprintf("The load %v, so the program may not have been doing what you meant to judge.", e.LoadFailure))
	case e.Stopped == AfterLoad:
	case e.Stopped == AtLimit && e.UnderLoad:
		notes = append(notes, fmt.Sprintf("The load had not ended after %v, so it was stopped. --duration changes the limit.", elapsed))
	case e.Stopped == AtLimit:
		notes = append(notes, fmt.Sprintf("The program had not ended after %v, so it was stopped. --duration changes the limit.", elapsed))
	case e.Stopped == OnRequest:
		notes = append(notes, fmt.Sprintf("The run was interrupted after %v.", elapsed))
	case strings.Contains(e.State.String(), "profiling timer"):
		notes = append(notes, "The program was killed by the CPU profiler's signal, which happens after syscall.Exec. Diagnose the program that it executes instead.")
	case e.signs.panicked && e.State.ExitCode() == 2:
		notes = append(notes, "The program panicked (exit status 2). The report covers the run up to the panic.")
	case !e.State.Success():
		notes = append(notes, fmt.Sprintf("The program failed (%v). The report covers the run up to then.", e.State))
	case e.UnderLoad:
		notes = append(notes, "The program ended before its load did.")
	}
	switch {
	case e.unwritten != nil:
		notes = append(notes, fmt.Sprintf("Not all of the trace could be kept (%v). Use a shorter --duration, or set TMPDIR to a directory with more room.", e.unwritten))
	case e.Flushed, e.signs.panicked:
	case e.Stopped != NotStopped:
		notes = append(notes, "It was stopped before it had closed the trace, so up to its last second is missing.")
	default:
		notes = append(notes, "The program ended before the trace was closed, so up to its last second is missing. A signal, a fatal error, syscall.Exit or an exit from C does that.")
	}
	if e.leftOthers {
		notes = append(notes, "The program left other processes running, which were killed. If it turns itself into a daemon, run it in the foreground.")
	}
	if e.signs.ownTrace {
		notes = append(notes, "The program tried to start a trace of its own, and only one can run. Turn that off, or run it by itself and diagnose the trace that it writes.")
	}
	if e.signs.ownProfile {
		notes = append(notes, "The program started a CPU profile of its own, which shares schedscope's samples and ends them when it stops. Turn it off for this run.")
	}
	return notes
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
