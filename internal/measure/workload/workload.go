// Package workload turns what the user named into something that a trial can run and score.
package workload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/sys/proc"
	"github.com/schedscope/schedscope/internal/target"
	"github.com/schedscope/schedscope/internal/target/serve"
)

// benchTime is shorter than the testing package's second, since rounds are worth more than long runs.
const benchTime = "-test.benchtime=200ms"

// Subject is a target, or a command line in place of one.
type Subject struct{ Target, Line string }

func (s Subject) String() string { return cmp.Or(s.Line, s.Target) }

// Options say how to run a subject, and what to score.
type Options struct {
	Args        []string
	Tags        string
	Overlay     target.Overlay // edits to build with
	Bench, Test string
	Load        *serve.Load
	Metric      *regexp.Regexp
	// ScoreEveryMetric scores each named group of Metric. Otherwise the first is scored, and the rest are secondary.
	ScoreEveryMetric bool
	// HigherIsBetter applies to Metric, and to the units of a benchmark that don't show their direction.
	HigherIsBetter bool
	Timeout        time.Duration
	// Stdin is read again by each run if it is a plain file. Otherwise runs get no input.
	Stdin io.Reader
}

// Workload is ready to run.
type Workload struct {
	Options
	// Program is nil unless the workload was built from a main package.
	Program *target.Program

	command proc.Command
	notes   map[string]string
}

// Notes say what the runs so far printed that could not be used.
func (w *Workload) Notes() []string { return slices.Sorted(maps.Values(w.notes)) }

// note keeps one note for each topic, however many runs give it.
func (w *Workload) note(topic, text string) {
	if w.notes == nil {
		w.notes = map[string]string{}
	}
	w.notes[topic] = text
}

// Prepare builds the subject in scratch, if it is source.
func Prepare(ctx context.Context, subject Subject, options Options, scratch string) (*Workload, error) {
	var command proc.Command
	var err error
	switch tests := options.Bench != "" || options.Test != ""; {
	case options.HigherIsBetter && options.Metric == nil && options.Bench == "":
		err = errors.New("--higher-is-better needs --metric, since a time is always better lower")
	case tests && subject.Line != "":
		err = errors.New("--bench and --test need a package, not --cmd")
	case tests:
		command, err = testCommand(ctx, subject.Target, options, scratch)
	case subject.Line != "":
		command, err = proc.Split(subject.Line)
	default:
		var found target.Target
		if found, err = target.ResolveRunnable(ctx, subject.Target, options.Tags); found.Program != nil {
			return OfProgram(ctx, found.Program, options, scratch)
		}
		command.Path = found.File
	}
	command.Args = slices.Concat(command.Args, options.Args)
	return &Workload{Options: options, command: command}, err
}

// OfProgram is Prepare for a program that is already resolved.
func OfProgram(ctx context.Context, program *target.Program, options Options, scratch string) (*Workload, error) {
	binary, err := program.WithOverlay(options.Overlay).Build(ctx, scratch)
	return &Workload{Options: options, Program: program, command: proc.Command{Path: binary, Args: options.Args}}, err
}

func testCommand(ctx context.Context, name string, options Options, scratch string) (command proc.Command, err error) {
	tests, err := target.ResolveTests(ctx, name, options.Tags)
	if err != nil {
		return command, err
	}
	selection := target.Selection{Test: options.Test, Bench: options.Bench}
	return tests.WithOverlay(options.Overlay).Command(ctx, scratch, selection, "-test.benchmem", benchTime)
}

// replayable reports whether every run can be given the same input.
func replayable(stdin io.Reader) bool {
	file, ok := stdin.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

// RewoundInput is the standard input for one more run, which is nil unless it is a plain file.
func (o Options) RewoundInput() (io.Reader, error) {
	if !replayable(o.Stdin) {
		return nil, nil
	}
	if _, err := o.Stdin.(io.Seeker).Seek(0, io.SeekStart); err != nil {
		return nil, fmt.Errorf("could not be given its input again: %w", err)
	}
	return o.Stdin, nil
}
