package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/schedscope/schedscope/internal/sys/proc"
	"github.com/schedscope/schedscope/internal/target"
)

// selfRecording is a child that records all of its run, and can't be asked to stop.
type selfRecording struct{}

func (selfRecording) begin(*proc.Child) error { return nil }
func (selfRecording) end(*proc.Child)         {}

// Tests runs a command from target.Tests, and records its trace. The testing package does the recording,
// so this works on any toolchain and in the module cache, where the probe can't go.
func Tests(
	ctx context.Context, command proc.Command, selection target.Selection, scratch string, options RunOptions, output io.Writer,
) (Result, error) {
	path := filepath.Join(scratch, traceFile)
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		return Result{}, err
	}
	// Samples reach the trace only while a profile is being taken.
	recordFlags := []string{"-test.trace=" + path, "-test.cpuprofile=" + filepath.Join(scratch, "cpu")}
	command.Args = slices.Concat(recordFlags, command.Args)
	watcher := &outputWatcher{to: output}
	command.Stdout, command.Stderr = watcher, watcher
	result, err := supervise(ctx, command, options.watching(path), output, selfRecording{})
	if err != nil {
		return Result{}, err
	}
	switch passed := result.Stopped == NotStopped && result.State.Success(); {
	case watcher.seen.badPattern:
		return Result{}, errors.New("the pattern of --test or --bench is not a valid regular expression. " +
			"The test binary's message is above")
	case passed && selection.Bench != "" && !watcher.seen.benchmark:
		return Result{}, fmt.Errorf("--bench %s matches no benchmark. `go test -list Benchmark` lists them", selection.Bench)
	case passed && selection.Bench == "" && watcher.seen.noTests:
		return Result{}, fmt.Errorf("--test %s matches no test. `go test -list Test` lists them", selection.Test)
	}
	result.Path = path
	result.flushed = result.Stopped == NotStopped && result.State.Exited()
	result.writeError = whyFull(path)
	result.markers = watcher.seen
	return result, nil
}
