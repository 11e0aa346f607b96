package diagnose

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"runtime"

	"github.com/schedscope/schedscope/internal/diagnose/capture"
	"github.com/schedscope/schedscope/internal/sys/interrupt"
	"github.com/schedscope/schedscope/internal/sys/proc"
	"github.com/schedscope/schedscope/internal/target"
)

// Program is a main package, which is built with tracing added. Program.WithOverlay records it with edits.
type Program struct {
	Name    string // as the user wrote it
	Program *target.Program
	Run     capture.RunOptions
}

// Record builds and runs the program.
func (p Program) Record(ctx context.Context, options RecordOptions) (*Recording, error) {
	return withTemp(func(temp string) (*Recording, error) {
		options.Progress.Step("Building " + p.Program.Name)
		binary, err := capture.Build(ctx, p.Program, temp)
		if err != nil {
			return nil, err
		}
		recording, err := recordRun(ctx, p.Program.Name, p.Run, options, func(ctx context.Context) (capture.Result, error) {
			return capture.Probed(ctx, binary.Path, temp, p.Run, options.Progress)
		})
		if err != nil {
			return nil, err
		}
		recording.Name = p.Name
		recording.PackageDir = p.Program.Dir
		recording.NoRoutes = binary.NoRoutes
		return recording, nil
	})
}

// Tests are some of a package's tests or benchmarks.
type Tests struct {
	Name      string // as the user wrote it
	Tests     *target.Tests
	Selection target.Selection
	Run       capture.RunOptions
}

// Record builds the tests, unless they are built already, and runs them.
func (t Tests) Record(ctx context.Context, options RecordOptions) (*Recording, error) {
	return withTemp(func(temp string) (*Recording, error) {
		var routes target.Overlay
		var noRoutes string
		if t.Tests.ImportPath != "" {
			options.Progress.Step("Building the tests of " + t.Tests.ImportPath)
			toolchain, err := t.Tests.Toolchain(ctx)
			if err != nil {
				return nil, err
			}
			routes, noRoutes = capture.HTTPRoutes(toolchain)
		}
		command, err := t.Tests.WithOverlay(routes).Command(ctx, temp, t.Selection)
		if err != nil {
			return nil, err
		}
		name := filepath.Base(command.Path)
		recording, err := recordRun(ctx, name, t.Run, options, func(ctx context.Context) (capture.Result, error) {
			return capture.Tests(ctx, command, t.Selection, temp, t.Run, options.Progress)
		})
		if err != nil {
			return nil, err
		}
		recording.Name = t.Name
		recording.PackageDir = t.Tests.Dir
		recording.NoRoutes = noRoutes
		recording.Test = t.Selection.Test != ""
		recording.Benchmark = t.Selection.Bench != ""
		return recording, nil
	})
}

// Command is a program that is already built, and so can only be run under GODEBUG=schedtrace.
type Command struct {
	Name    string
	Command proc.Command
	Run     capture.RunOptions
}

// Record runs the command.
func (c Command) Record(ctx context.Context, options RecordOptions) (*Recording, error) {
	return withTemp(func(temp string) (*Recording, error) {
		name := filepath.Base(c.Command.Path)
		recording, err := recordRun(ctx, name, c.Run, options, func(ctx context.Context) (capture.Result, error) {
			return capture.Logged(ctx, c.Command, temp, c.Run, options.Progress)
		})
		if err != nil {
			return nil, err
		}
		recording.Name = c.Name
		recording.Notes = append(recording.Notes, "A built program can only be run under GODEBUG=schedtrace. "+
			"Built from source it is traced, which adds where the CPU goes, who waits for whom, and the line at fault.")
		recording.NotRepeatable = "only a package is built and run again. `schedscope tune` takes a binary or --cmd"
		return recording, nil
	})
}

// recordRun calls record, which Ctrl-C only cuts short, and reads what it recorded.
func recordRun(
	ctx context.Context, name string, run capture.RunOptions, options RecordOptions,
	record func(context.Context) (capture.Result, error),
) (*Recording, error) {
	if run.Load != nil {
		name += " under load"
	}
	options.Progress.Step(fmt.Sprintf("Recording %s for up to %v; Ctrl-C stops it and reports", name, run.Duration))
	running, restore := interrupt.Divert(ctx)
	result, err := record(running)
	restore()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		return nil, err
	}
	cores := runtime.NumCPU() // the program had our CPUs, and our container's limit
	if result.Limit != nil {
		cores = min(cores, int(math.Ceil(result.Limit.Cores)))
	}
	recording, err := options.reader(cores).readOwn(ctx, result.Path, options.Save)
	if err != nil {
		return nil, err
	}
	recording.addResult(result)
	recording.addDumps(result.Dumps)
	recording.noteChildWork()
	return recording, nil
}

// addResult adds what is known of a run from having started it.
func (r *Recording) addResult(result capture.Result) {
	if r.Run != nil {
		result = result.Covering(r.Run.Duration)
	}
	r.OS = runtime.GOOS
	r.Finished = result.Stopped == capture.NotStopped && !r.endsEarly
	r.Failed = result.Failed()
	r.UnderLoad = result.UnderLoad
	r.CutShort = r.CutShort || !result.Complete()
	r.Deadlocked = result.Deadlocked() && !r.endsEarly
	r.leftChildren = result.LeftChildren
	r.Limit = result.Limit
	if !r.narrowed() {
		r.CPUTime = result.State.UserTime() + result.State.SystemTime()
	}
	r.Caveat = result.Caveat()
	r.Notes = append(result.Notes(), r.Notes...)
	if result.Complete() {
		r.noteCut()
	}
	switch {
	case result.LoadFailure != nil:
		r.NotRepeatable = "the load failed"
	case r.Failed:
		r.NotRepeatable = "the program failed"
	case result.Stopped == capture.AtLimit, result.Stopped == capture.AtSizeLimit, result.Stopped == capture.OnRequest:
		r.NotRepeatable = "the run did not end by itself, so it has no time to compare. " +
			"Raise --duration, and for a server give --ready and --load"
	}
}
