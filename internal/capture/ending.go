package capture

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
)

// Stop says whether schedscope ended the run, and why.
type Stop uint8

const (
	NotStopped Stop = iota
	AtLimit
	OnRequest
)

// Ending is how a run ended.
type Ending struct {
	Stopped Stop
	Elapsed time.Duration
	State   *os.ProcessState
	Flushed bool // the probe closed the trace

	signs signs
}

// signs are the messages of the runtime that were seen in the program's output.
type signs struct{ deadlock, panicked, ownTrace, ownProfile bool }

// Deadlocked reports whether the runtime itself found that no goroutine could run again.
func (e Ending) Deadlocked() bool { return e.signs.deadlock && e.State.ExitCode() == 2 }

// Notes says what a reader of the report should know about the run.
func (e Ending) Notes() (notes []string) {
	switch elapsed := e.Elapsed.Round(100 * time.Millisecond); {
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
	}
	if !e.Flushed && !e.signs.panicked {
		notes = append(notes, "The program ended before the trace was closed, so up to its last second is missing. A signal, a fatal error, syscall.Exit or an exit from C does that.")
	}
	if e.signs.ownTrace {
		notes = append(notes, "The program tried to start a trace of its own, and only one can run. Turn that off, or run it by itself and diagnose the trace that it writes.")
	}
	if e.signs.ownProfile {
		notes = append(notes, "The program started a CPU profile of its own, which shares schedscope's samples and ends them when it stops. Turn it off for this run.")
	}
	return notes
}

// outputWatcher passes a program's output on, and looks in it for signs.
type outputWatcher struct {
	to     io.Writer
	seen   signs
	recent []byte
}

// overlap is longer than any sign, so that one split between two writes is found.
const overlap = 64

func (w *outputWatcher) Write(p []byte) (int, error) {
	if w.recent == nil {
		w.recent = []byte{'\n'}
	}
	w.recent = append(w.recent, p...)
	look := func(seen *bool, message string) { *seen = *seen || bytes.Contains(w.recent, []byte(message)) }
	look(&w.seen.deadlock, "fatal error: all goroutines are asleep")
	look(&w.seen.panicked, "\npanic: ")
	look(&w.seen.ownTrace, "tracing is already enabled")
	look(&w.seen.ownTrace, "execution tracer already enabled")
	look(&w.seen.ownProfile, "runtime: cannot set cpu profile rate")
	w.recent = w.recent[:copy(w.recent, w.recent[max(len(w.recent)-overlap, 0):])]
	// The program must not die of a closed pipe because nobody reads its output.
	_, _ = w.to.Write(p)
	return len(p), nil
}
