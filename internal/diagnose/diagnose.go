// Package diagnose takes what the user named to a diagnosis: record, fold, judge.
package diagnose

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schedscope/schedscope/internal/outfile"
	"github.com/schedscope/schedscope/internal/progress"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/target"
	"github.com/schedscope/schedscope/internal/verify"
)

// Options are the diagnose command's flags and operands.
type Options struct {
	Target   string
	Args     []string
	Duration time.Duration
	Tags     string
	Source   string
	Save     string
	Ignore   []string
	Verify   *verify.Options // nil unless the findings are to be measured

	Stdin    io.Reader
	Progress *progress.Line // also takes the program's output
}

// Run makes a diagnosis.
func Run(ctx context.Context, options Options) (*report.Diagnosis, error) {
	defer options.Progress.End()
	if err := options.check(); err != nil {
		return nil, err
	}
	named, err := target.Resolve(ctx, options.Target, options.Tags)
	if err != nil {
		return nil, err
	}
	var seen *evidence
	if named.Program != nil {
		seen, err = record(ctx, named.Program, options)
	} else {
		seen, err = readSaved(ctx, named.File, options)
	}
	if err != nil {
		return nil, err
	}
	diagnosis, err := seen.judge(options)
	switch {
	case err != nil || options.Verify == nil:
	case named.Program == nil:
		verify.Skip(diagnosis, "a saved trace can't be run again. Name the program's package instead")
	case seen.unrepeatable != "":
		verify.Skip(diagnosis, seen.unrepeatable)
	default:
		err = verify.Findings(ctx, named.Program, diagnosis, *options.Verify, options.Progress)
	}
	return diagnosis, err
}

func (o Options) check() error {
	if o.Duration <= 0 {
		return fmt.Errorf("--duration must be above zero, as in --duration 30s")
	}
	if o.Source != "" {
		if info, err := os.Stat(o.Source); err != nil || !info.IsDir() {
			return fmt.Errorf("--source %s is not a directory. Name the root of the program's code", o.Source)
		}
	}
	if o.Save != "" {
		return outfile.Check(o.Save)
	}
	return nil
}
