package capture

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/schedscope/schedscope/internal/proc"
)

// The probe's variable, and the files in the directory that it names.
const (
	probeVariable = "SCHEDSCOPE_PROBE"
	traceFile     = "trace"
	leaseFile     = "lease"   // recording stops when this is removed
	stoppedFile   = "stopped" // the trace is complete
	failureFile   = "failure" // why recording could not start
)

const (
	// flushTime is long because the probe queues for a P like any goroutine.
	flushTime = 10 * time.Second
	// deadlockTime lets the runtime notice a deadlock once the tracer no longer hides it.
	deadlockTime = 300 * time.Millisecond
)

// Options say how to run a program.
type Options struct {
	Args   []string
	Limit  time.Duration
	Stdin  io.Reader
	Output io.Writer // takes the program's standard output and error
}

// Recording is the outcome of a run.
type Recording struct {
	Path string // the trace, which is empty if the program died before any of it was written
	Ending
}

// Run runs a binary from Build until it ends, the limit passes or ctx is
// cancelled. All three give a recording.
func Run(ctx context.Context, binary, scratch string, options Options) (Recording, error) {
	in := func(name string) string { return filepath.Join(scratch, name) }
	for _, name := range []string{traceFile, leaseFile} {
		if err := os.WriteFile(in(name), nil, 0o600); err != nil {
			return Recording{}, err
		}
	}
	output := &outputWatcher{to: options.Output}
	child, err := proc.Start(proc.Command{
		Path: binary, Args: options.Args, Env: []string{probeVariable + "=" + scratch},
		Stdin: options.Stdin, Stdout: output, Stderr: output,
	})
	if err != nil {
		return Recording{}, fmt.Errorf("can't run the program (are GOOS and GOARCH this machine's, and may %s hold programs?): %w", os.TempDir(), err)
	}
	started := time.Now()

	ending := Ending{}
	select {
	case <-child.Done():
	case <-time.After(options.Limit):
		ending.Stopped = AtLimit
	case <-ctx.Done():
		ending.Stopped = OnRequest
	}
	ending.Elapsed = time.Since(started)
	if ending.Stopped != NotStopped && os.Remove(in(leaseFile)) == nil {
		awaitFlush(child, in(stoppedFile), in(failureFile))
	}
	ending.State = child.Stop()
	ending.Flushed, ending.signs = exists(in(stoppedFile)), output.seen

	if failure, err := os.ReadFile(in(failureFile)); err == nil {
		return Recording{}, fmt.Errorf("can't trace the program: %s. If it starts a trace of its own, turn that off, or name the file that it writes", failure)
	}
	return Recording{Path: in(traceFile), Ending: ending}, nil
}

// awaitFlush waits until the probe has written one of its last words.
func awaitFlush(child *proc.Child, stopped, failed string) {
	poll := time.NewTicker(10 * time.Millisecond)
	defer poll.Stop()
	for deadline := time.Now().Add(flushTime); !exists(stopped) && !exists(failed) && time.Now().Before(deadline); {
		select {
		case <-child.Done():
			return
		case <-poll.C:
		}
	}
	select {
	case <-child.Done():
	case <-time.After(deadlockTime):
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
