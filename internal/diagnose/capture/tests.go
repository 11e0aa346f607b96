package capture

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/schedscope/schedscope/internal/sys/proc"
)

// Selection is the patterns of --test and --bench.
type Selection struct{ Test, Bench string }

// Any reports whether the user asked for tests or benchmarks.
func (s Selection) Any() bool { return s != Selection{} }

// selfRecording is a child that records all of its run, and can't be asked to stop.
type selfRecording struct{}

func (selfRecording) begin(*proc.Child) error { return nil }
func (selfRecording) end(*proc.Child)         {}

// Tests runs a binary from `go test -c` in dir, and returns its trace. The testing package does the
// recording, so this works on any toolchain and in the module cache, where the probe can't go.
func Tests(ctx context.Context, binary, dir, scratch string, selection Selection, options Options) (Recording, error) {
	path := filepath.Join(scratch, traceFile)
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		return Recording{}, err
	}
	// Samples reach the trace only while a profile is being taken.
	args := []string{"-test.trace=" + path, "-test.cpuprofile=" + filepath.Join(scratch, "cpu"), "-test.run=" + cmp.Or(selection.Test, "^$")}
	if selection.Bench != "" {
		args = append(args, "-test.bench="+selection.Bench)
	}
	output := &outputWatcher{to: options.Output}
	ending, err := supervise(ctx, proc.Command{Path: binary, Args: slices.Concat(args, options.Args), Dir: dir, Stdout: output, Stderr: output}, options, selfRecording{})
	if err != nil {
		return Recording{}, err
	}
	switch passed := ending.Stopped == NotStopped && ending.State.Success(); {
	case output.seen.badPattern:
		return Recording{}, fmt.Errorf("the pattern of --test or --bench is not a valid regular expression. The test binary's message is above")
	case passed && selection.Bench != "" && !output.seen.benchmark:
		return Recording{}, fmt.Errorf("--bench %s matches no benchmark. `go test -list Benchmark` lists them", selection.Bench)
	case passed && selection.Bench == "" && output.seen.noTests:
		return Recording{}, fmt.Errorf("--test %s matches no test. `go test -list Test` lists them", selection.Test)
	}
	ending.Flushed, ending.signs, ending.unwritten = ending.Stopped == NotStopped && ending.State.Exited(), output.seen, whyFull(path)
	return Recording{Path: path, Ending: ending}, nil
}
