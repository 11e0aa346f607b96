package diagnose

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/schedscope/schedscope/internal/diagnose/aggregate"
	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
	"github.com/schedscope/schedscope/internal/diagnose/schedtrace"
	"github.com/schedscope/schedscope/internal/report/units"
	"github.com/schedscope/schedscope/internal/sys/interrupt"
	"github.com/schedscope/schedscope/internal/target"
	"github.com/schedscope/schedscope/internal/target/detect"
)

// readSaved reads a recording that the user already has.
func readSaved(ctx context.Context, name string, options Options) (*evidence, error) {
	if len(options.Args) > 0 || options.Save != "" || options.Load != nil {
		return nil, errors.New("--save, --load and arguments after -- are for a program, and " + name + " is a recording. Leave them out")
	}
	seen, err := interrupt.Await(ctx, func() (*evidence, error) {
		if name == target.Stdin {
			return read(ctx, options.Stdin, 0, options)
		}
		return readFile(ctx, name, options)
	})
	shown := name
	if name == target.Stdin {
		shown = "standard input"
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", shown, err)
	}
	seen.target, seen.unrepeatable = shown, "a saved trace can't be run again. Name the program's package instead"
	return seen, nil
}

func readFile(ctx context.Context, name string, options Options) (*evidence, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		return read(ctx, file, info.Size(), options)
	}
	return read(ctx, file, 0, options)
}

// read takes the input's size in bytes, or zero if that is not known.
func read(ctx context.Context, r io.Reader, size int64, options Options) (*evidence, error) {
	input, err := detect.Open(r)
	if err != nil {
		return nil, err
	}
	if !input.IsTrace {
		return readLog(ctx, input, options)
	}
	if !input.Verbatim {
		size = 0
	}
	show := func(done int64) { options.Progress.Detail(units.Bytes(float64(done))) }
	step, ofSize := "Reading the trace", ""
	if size > 0 {
		show = func(done int64) { options.Progress.Share(float64(done) / float64(size)) }
		step, ofSize = "Reading "+units.Bytes(float64(size))+" of trace", " of "+units.Bytes(float64(size))
	}
	options.Progress.Step(step)
	show(0)
	result, err := aggregate.Read(ctx, input, options.cores(), exectrace.Options{Progress: show})
	if err != nil {
		return nil, err
	}
	seen := &evidence{run: result.Run}
	if result.Stream.Cut {
		seen.notes = []string{fmt.Sprintf("The trace was cut short, or is damaged. The first %s%s could be read, and cover %s.",
			units.Bytes(float64(result.Stream.Bytes)), ofSize, units.Duration(result.Duration))}
	}
	return seen, nil
}

func readLog(ctx context.Context, input *detect.Input, options Options) (*evidence, error) {
	options.Progress.Step("Looking for scheduler records")
	result, err := schedtrace.Read(ctx, input)
	if errors.Is(err, schedtrace.ErrNoRecords) {
		return nil, input.NoLog()
	}
	if err != nil {
		return nil, err
	}
	seen := &evidence{log: &result.Log}
	if result.Cut {
		seen.notes = []string{fmt.Sprintf("The log was cut short, or is damaged. The report is on the first %s.", units.Plural(result.Read, "record"))}
	}
	return seen, nil
}
