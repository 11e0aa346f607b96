package capture

import (
	"bytes"
	"io"

	"github.com/schedscope/schedscope/internal/target"
)

// markers are the messages of the runtime and the testing package that were seen in a program's output.
type markers struct {
	deadlock, panicked, ownTrace, ownProfile bool
	benchmark, noTests, badPattern           bool
}

// outputWatcher passes a program's output on, and looks in it for markers.
type outputWatcher struct {
	to     io.Writer
	seen   markers
	recent []byte
}

// overlap is longer than any marker, so that one split between two writes is found.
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
	look(&w.seen.benchmark, "\nBenchmark")
	look(&w.seen.noTests, target.NoTestsWarning)
	look(&w.seen.badPattern, "testing: invalid regexp")
	w.recent = w.recent[:copy(w.recent, w.recent[max(len(w.recent)-overlap, 0):])]
	return w.to.Write(p)
}
