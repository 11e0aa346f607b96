// Package diagnose takes what the user named to a diagnosis: record, fold, judge.
package diagnose

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/capture"
	"github.com/schedscope/schedscope/internal/diagnose/verify"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/progress"
	"github.com/schedscope/schedscope/internal/target"
	"github.com/schedscope/schedscope/internal/target/serve"
)

// Options are the diagnose command's flags and operands.
type Options struct {
	Targets []string
	Line    string // a command in place of a target
	Args    []string
	Tests   capture.Selection
	Tags    string
	Headers []string

	Duration  time.Duration
	Load      *serve.Load
	ReadyTime time.Duration

	Source   string
	CPULimit float64 // zero if none was given
	Save     string
	Ignore   []string
	Verify   *verify.Options // nil unless the findings are to be measured

	Stdin    io.Reader
	Progress *progress.Line // also takes the program's output

	ownCores int // the CPUs of a run that we started
}

// Run makes a diagnosis. If only saving the recording fails, the diagnosis comes with the error.
func Run(ctx context.Context, options Options) (*report.Diagnosis, error) {
	defer options.Progress.End()
	if err := options.check(); err != nil {
		return nil, err
	}
	if len(options.Targets) > 1 {
		return several(ctx, options)
	}
	seen, err := gather(ctx, options)
	if err != nil {
		return nil, err
	}
	diagnosis, err := seen.judge(options)
	if err != nil {
		return nil, err
	}
	diagnosis.Notes = append(diagnosis.Notes, unmatched(options.Ignore, diagnosis.Ignored)...)
	switch {
	case options.Verify == nil:
	case seen.unrepeatable != "":
		verify.Skip(diagnosis, seen.unrepeatable)
	default:
		if err := verify.Findings(ctx, seen.target, seen.program, diagnosis, *options.Verify, options.Progress); err != nil {
			return nil, err
		}
	}
	return diagnosis, seen.unsaved
}

// gather picks the way to get a recording of the one target.
func gather(ctx context.Context, options Options) (*evidence, error) {
	if options.Line != "" {
		return recordLine(ctx, options)
	}
	name := options.Targets[0]
	if options.Tests.Any() {
		return recordTests(ctx, name, options)
	}
	named, err := target.Resolve(ctx, name, options.Tags)
	switch {
	case err != nil:
		return nil, err
	case named.URL != "":
		return recordServer(ctx, named.URL, options)
	case len(options.Headers) > 0:
		return nil, errors.New("--header is for a server's URL. Leave it out")
	case named.Program != nil:
		return recordProgram(ctx, named.Program, options)
	case target.IsExecutable(named.File):
		return recordBinary(ctx, named.File, options)
	}
	return readSaved(ctx, named.File, options)
}

func (o Options) check() error {
	switch {
	case len(o.Targets) == 0 && o.Line == "":
		return errors.New("diagnose needs a target, as in `schedscope diagnose ./cmd/server` or `schedscope diagnose run.trace`")
	case o.Line != "" && (len(o.Targets) > 0 || o.Tests.Any() || len(o.Headers) > 0):
		return errors.New("--cmd takes the place of a target, and goes with none of --test, --bench and --header. Put the whole command in its quotes")
	case o.Duration <= 0:
		return errors.New("--duration must be above zero, as in --duration 30s")
	case o.CPULimit < 0 || math.IsNaN(o.CPULimit) || o.CPULimit > math.MaxInt16:
		return errors.New("--cpu-limit takes a number of cores, as in --cpu-limit 1.5")
	}
	if o.Source != "" {
		if info, err := os.Stat(o.Source); err != nil || !info.IsDir() {
			return fmt.Errorf("--source %s is not a directory. Name the root of the program's code", o.Source)
		}
	}
	return nil
}
