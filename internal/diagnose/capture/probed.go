package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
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
	dumpedFile    = "dumped"  // so is the goroutine dump after it
	failureFile   = "failure" // why recording could not start

	stoppedEarlyFile = "stopped-early" // the program itself called trace.Stop
)

const (
	// probeTimeout is long because the probe queues for a P like any goroutine.
	probeTimeout = 10 * time.Second
	// deadlockTime lets the runtime notice a deadlock once the tracer no longer hides it.
	deadlockTime = 300 * time.Millisecond
)

// probeDir holds the files through which schedscope and the probe signal each other.
type probeDir string

// Probed runs a binary from Build, and records its trace. Output takes what the program prints.
func Probed(ctx context.Context, binary, scratch string, options RunOptions, output io.Writer) (Result, error) {
	dir := probeDir(scratch)
	if err := os.WriteFile(dir.path(traceFile), nil, 0o600); err != nil {
		return Result{}, err
	}
	watcher := &outputWatcher{to: output}
	command := proc.Command{Path: binary, Env: []string{probeVariable + "=" + scratch}, Stdout: watcher, Stderr: watcher}
	result, err := supervise(ctx, command, options.watching(dir.path(traceFile)), output, dir)
	result.Path = dir.path(traceFile)
	result.Dumps = dumpPaths(scratch)
	result.flushed = dir.has(stoppedFile)
	result.writeError = whyFull(result.Path)
	result.stoppedByProgram = dir.has(stoppedEarlyFile) && result.writeError == nil
	result.markers = watcher.seen
	return result, errors.Join(err, dir.failure())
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
	d.await(child, dumpedFile)
	select {
	case <-child.Done():
	case <-time.After(deadlockTime):
	}
}

// await returns once the probe has written a file, has failed, or is gone.
func (d probeDir) await(child *proc.Child, name string) {
	poll := time.NewTicker(5 * time.Millisecond)
	defer poll.Stop()
	timeout := time.After(probeTimeout)
	for !d.has(name) && !d.has(failureFile) {
		select {
		case <-timeout:
			return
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
	return fmt.Errorf("can't trace the program: %s. "+
		"If it starts a trace of its own, turn that off, or name the file that it writes", why)
}

func (d probeDir) path(name string) string { return filepath.Join(string(d), name) }

func (d probeDir) has(name string) bool {
	_, err := os.Stat(d.path(name))
	return err == nil
}
