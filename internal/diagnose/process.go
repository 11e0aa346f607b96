package diagnose

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/schedscope/schedscope/internal/diagnose/capture"
	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
	"github.com/schedscope/schedscope/internal/sys/interrupt"
	"github.com/schedscope/schedscope/internal/sys/outfile"
	"github.com/schedscope/schedscope/internal/sys/proc"
	"github.com/schedscope/schedscope/internal/sys/scratch"
	"github.com/schedscope/schedscope/internal/target"
)

func recordProgram(ctx context.Context, program *target.Program, options Options) (*evidence, error) {
	return scratch.With(func(temp string) (*evidence, error) {
		options.Progress.Step("Building " + program.Name)
		binary, err := capture.Build(ctx, program, temp)
		if err != nil {
			return nil, err
		}
		seen, err := recordRun(ctx, program.Name, options, func(ctx context.Context, how capture.Options) (capture.Recording, error) {
			return capture.Probed(ctx, binary, temp, how)
		})
		if err == nil {
			seen.dir, seen.program = program.Dir, program
		}
		return seen, err
	})
}

func recordTests(ctx context.Context, name string, options Options) (*evidence, error) {
	tests, err := target.ResolveTests(ctx, name, options.Tags)
	if err != nil {
		return nil, err
	}
	return scratch.With(func(temp string) (*evidence, error) {
		if tests.ImportPath != "" {
			options.Progress.Step("Building the tests of " + tests.ImportPath)
		}
		binary, err := tests.Build(ctx, temp)
		if err != nil {
			return nil, err
		}
		seen, err := recordRun(ctx, filepath.Base(binary), options, func(ctx context.Context, how capture.Options) (capture.Recording, error) {
			return capture.Tests(ctx, binary, tests.Dir, temp, options.Tests, how)
		})
		if err == nil {
			seen.dir = tests.Dir
		}
		return seen, err
	})
}

func recordBinary(ctx context.Context, name string, options Options) (*evidence, error) {
	path, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	return recordLog(ctx, proc.Command{Path: path}, options)
}

// recordLine names the report after the program alone, since a command line can hold secrets.
func recordLine(ctx context.Context, options Options) (*evidence, error) {
	command, err := proc.Split(options.Line)
	if err != nil {
		return nil, fmt.Errorf("--cmd: %w", err)
	}
	options.Targets = []string{filepath.Base(command.Path)}
	return recordLog(ctx, command, options)
}

func recordLog(ctx context.Context, command proc.Command, options Options) (*evidence, error) {
	return scratch.With(func(temp string) (*evidence, error) {
		seen, err := recordRun(ctx, filepath.Base(command.Path), options, func(ctx context.Context, how capture.Options) (capture.Recording, error) {
			recording, err := capture.Logged(ctx, command, temp, how)
			if info, statErr := os.Stat(recording.Path); err == nil && statErr == nil && info.Size() == 0 {
				err = fmt.Errorf("%s printed no scheduler records (%v). Is it a Go program, and do its environment and standard error pass through any wrapper?",
					filepath.Base(command.Path), recording.State)
			}
			return recording, err
		})
		if err == nil {
			seen.notes = append(seen.notes, "A built program can only be run under GODEBUG=schedtrace. "+
				"Built from source it is traced, which adds where the CPU goes, who waits for whom, and the line at fault.")
			seen.unrepeatable = "only a package is built and run again. `schedscope tune` takes a binary or --cmd"
		}
		return seen, err
	})
}

// recordRun makes a recording, which Ctrl-C only cuts short, and reads it.
func recordRun(ctx context.Context, name string, options Options, run func(context.Context, capture.Options) (capture.Recording, error)) (*evidence, error) {
	if options.Load != nil {
		name += " under load"
	}
	options.Progress.Step(fmt.Sprintf("Recording %s for up to %v; Ctrl-C stops it and reports", name, options.Duration))
	running, restore := interrupt.Divert(ctx)
	recording, err := run(running, capture.Options{
		Args: options.Args, Limit: options.Duration, Stdin: options.Stdin, Output: options.Progress, Load: options.Load, ReadyTime: options.ReadyTime,
	})
	restore()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		return nil, err
	}
	seen, err := readRecorded(ctx, recording.Path, options.ranHere(recording.Limit))
	if err != nil {
		return nil, err
	}
	seen.target, seen.deadlocked, seen.limit = options.Targets[0], recording.Deadlocked(), recording.Limit
	seen.cpuTime = recording.State.UserTime() + recording.State.SystemTime()
	seen.notes, seen.doubtful = append(recording.Notes(), seen.notes...), recording.LoadFailure != nil
	switch {
	case recording.LoadFailure != nil:
		seen.unrepeatable = "the load failed"
	case recording.Stopped == capture.AfterLoad:
	case recording.Stopped != capture.NotStopped:
		seen.unrepeatable = "the run did not end by itself, so it has no time to compare. Raise --duration, and for a server give --ready and --load"
	case !recording.State.Success():
		seen.unrepeatable = "the program failed"
	}
	return seen, nil
}

func recordServer(ctx context.Context, address string, options Options) (*evidence, error) {
	if len(options.Args) > 0 || options.Load != nil {
		return nil, errors.New("--load and arguments after -- are for a program that schedscope starts. Run the load yourself while the server is traced")
	}
	server, err := capture.NewServer(address, options.Headers)
	if err != nil {
		return nil, err
	}
	return scratch.With(func(temp string) (*evidence, error) {
		options.Progress.Step(fmt.Sprintf("Recording %s for %v; Ctrl-C stops it and reports", server, options.Duration))
		fetching, restore := interrupt.Divert(ctx)
		path, notes, err := server.Fetch(fetching, options.Duration, temp)
		restore()
		if err != nil {
			return nil, err
		}
		seen, err := readRecorded(ctx, path, options)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", server, err)
		}
		if seen.run == nil {
			return nil, fmt.Errorf("%s: the trace ended before its first second was complete. Let it run, and check for a time limit in the server or a proxy", server)
		}
		seen.target, seen.notes = server.String(), append(notes, seen.notes...)
		seen.unrepeatable = "a running server's settings can't be changed from here. Name its package, with --ready and --load"
		return seen, nil
	})
}

// readRecorded reads and saves a recording of our own. One with nothing in it is no error: the run's ending says why.
func readRecorded(ctx context.Context, path string, options Options) (*evidence, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	var seen *evidence
	if err = exectrace.ErrEmpty; info.Size() > 0 {
		seen, err = readFile(ctx, path, options)
	}
	switch {
	case errors.Is(err, exectrace.ErrEmpty):
		seen = &evidence{notes: []string{"None of the run was recorded."}}
		if options.Save != "" {
			seen.unsaved = fmt.Errorf("%s was not written, because none of the run was recorded. The report's notes say why", options.Save)
		}
		return seen, nil
	case options.Save == "" || ctx.Err() != nil:
		return seen, err
	case err != nil: // another tool may still read it
		return nil, errors.Join(err, save(path, options.Save))
	}
	seen.unsaved = save(path, options.Save)
	return seen, nil
}

// save keeps a new file private, since a trace holds whatever the program logged to it.
func save(recording, name string) error {
	file, err := os.Open(recording)
	if err != nil {
		return err
	}
	return errors.Join(outfile.Write(name, file, outfile.Private), file.Close())
}
