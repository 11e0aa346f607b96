package diagnose

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/schedscope/schedscope/internal/capture"
	"github.com/schedscope/schedscope/internal/interrupt"
	"github.com/schedscope/schedscope/internal/ledger"
	"github.com/schedscope/schedscope/internal/outfile"
	"github.com/schedscope/schedscope/internal/target"
)

// record builds a program with the probe, runs it, and reads its trace.
func record(ctx context.Context, program *target.Program, options Options) (*evidence, error) {
	scratch, err := os.MkdirTemp("", "schedscope")
	if err != nil {
		return nil, fmt.Errorf("%w. Set TMPDIR to a directory that you can write to", err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()

	options.Progress.Step("Building " + program.Name)
	binary, err := capture.Build(ctx, program, scratch)
	if err != nil {
		return nil, err
	}
	options.Progress.Step(fmt.Sprintf("Tracing %s for up to %v; Ctrl-C stops it and reports", program.Name, options.Duration))
	running, restore := interrupt.Divert(ctx)
	recording, err := capture.Run(running, binary, scratch, capture.Options{
		Args: options.Args, Limit: options.Duration, Stdin: options.Stdin, Output: options.Progress,
	})
	restore()
	if err := errors.Join(err, context.Cause(ctx)); err != nil {
		return nil, err
	}

	seen, err := readTrace(ctx, recording.Path, options)
	switch {
	case errors.Is(err, ledger.ErrEmpty):
		seen = &evidence{notes: []string{"None of the run was recorded."}}
	case err != nil:
		return nil, err
	case options.Save != "":
		if err := save(recording.Path, options.Save); err != nil {
			return nil, err
		}
	}
	seen.dir, seen.deadlocked = program.Dir, recording.Deadlocked()
	seen.notes = append(recording.Notes(), seen.notes...)
	switch {
	case recording.Stopped != capture.NotStopped:
		seen.unrepeatable = "the program did not end by itself, so it has no time to compare. Raise --duration, or for a server use `schedscope tune` with --ready and --load"
	case !recording.State.Success():
		seen.unrepeatable = "the program failed"
	}
	return seen, nil
}

func save(from, to string) error {
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	return errors.Join(outfile.Write(to, file), file.Close())
}
