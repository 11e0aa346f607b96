package capture

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/sys/proc"
)

// The probe's variable, and the files in the directory that it names.
const (
	probeVariable = "SCHEDSCOPE_PROBE"
	traceFile     = "trace"
	leaseFile     = "lease"   // recording lasts for as long as this exists
	startedFile   = "started" // recording has begun
	stoppedFile   = "stopped" // the trace is complete
	failureFile   = "failure" // why recording could not start
)

const (
	// answerTime is long because the probe queues for a P like any goroutine.
	answerTime = 10 * time.Second
	// deadlockTime lets the runtime notice a deadlock once the tracer no longer hides it.
	deadlockTime = 300 * time.Millisecond
)

// probeDir is where we and the probe leave each other word.
type probeDir string

// Probed runs a binary from Build, and returns its trace.
func Probed(ctx context.Context, binary, scratch string, options Options) (Recording, error) {
	dir := probeDir(scratch)
	if err := os.WriteFile(dir.path(traceFile), nil, 0o600); err != nil {
		return Recording{}, err
	}
	output := &outputWatcher{to: options.Output}
	ending, err := supervise(ctx, proc.Command{
		Path: binary, Args: options.Args, Env: []string{probeVariable + "=" + scratch}, Stdout: output, Stderr: output,
	}, options, dir)
	ending.Flushed, ending.signs, ending.unwritten = dir.has(stoppedFile), output.seen, whyFull(dir.path(traceFile))
	return Recording{Path: dir.path(traceFile), Ending: ending}, errors.Join(err, dir.failure())
}

func (d probeDir) begin(child *proc.Child) error {
	err := os.WriteFile(d.path(leaseFile), nil, 0o600)
	if err == nil && child != nil {
		d.await(child, startedFile)
	}
	return err
}

func (d probeDir) end(child *proc.Child) {
	if os.Remove(d.path(leaseFile)) != nil {
		return
	}
	d.await(child, stoppedFile)
	select {
	case <-child.Done():
	case <-time.After(deadlockTime):
	}
}

// await returns once the probe has written a file, has failed, or is gone.
func (d probeDir) await(child *proc.Child, name string) {
	poll := time.NewTicker(5 * time.Millisecond)
	defer poll.Stop()
	for deadline := time.Now().Add(answerTime); !slices.ContainsFunc([]string{name, failureFile}, d.has) && time.Now().Before(deadline); {
		select {
		case <-child.Done():
			return
		case <-poll.C:
		}
	}
}

func (d probeDir) failure() error {
	why, err := os.ReadFile(d.path(failureFile))
	if err != nil {
		return nil
	}
	return fmt.Errorf("can't trace the program: %s. If it starts a trace of its own, turn that off, or name the file that it writes", why)
}

func (d probeDir) path(name string) string { return filepath.Join(string(d), name) }

func (d probeDir) has(name string) bool {
	_, err := os.Stat(d.path(name))
	return err == nil
}
