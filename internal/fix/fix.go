// Package fix goes from a program's findings to a patch whose gain is measured. It diagnoses, tries the changes
// that a finding points to, checks and confirms the best, and then diagnoses the changed program.
package fix

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/schedscope/schedscope/internal/measure/trial"
	"github.com/schedscope/schedscope/internal/measure/workload"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/interrupt"
	"github.com/schedscope/schedscope/internal/sys/outfile"
	"github.com/schedscope/schedscope/internal/sys/patch"
	"github.com/schedscope/schedscope/internal/sys/progress"
	"github.com/schedscope/schedscope/internal/sys/scratch"
)

// Options say what to fix, and what to do with the patch.
type Options struct {
	Target   string
	Workload workload.Options
	// Plan.Budget covers all that follows the first diagnosis, builds too. Plan.Runs is for each confirmation.
	Plan trial.Plan

	// These are diagnose's.
	Duration time.Duration
	Ignore   []string
	Endpoint *regexp.Regexp

	PatchFile string
	Write     bool
	Progress  *progress.Line
}

// Run returns the document with the error if only saving or applying the patch fails.
func Run(ctx context.Context, options Options) (*report.Fix, error) {
	defer options.Progress.End()
	return scratch.With(func(temp string) (*report.Fix, error) {
		source, err := resolve(ctx, options, temp)
		if err != nil {
			return nil, err
		}
		s := newSession(source, source.root, options)
		working, restore := divert(ctx)
		err = s.run(working)
		restore()
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case errors.Is(err, interrupt.ErrInterrupted):
			s.document.Stopped = report.Interrupted
		case err != nil:
			return nil, err
		}
		s.finish()
		return s.document, deliver(s.document, s.current.patch, options)
	})
}

// divert is interrupt.Divert for work whose own steps divert too. It hides Ctrl-C from them, since the
// first one is to end all of the work, and not just a recording or a trial.
func divert(ctx context.Context) (work context.Context, restore func()) {
	step, restore := interrupt.Divert(ctx)
	work, cancel := context.WithCancelCause(context.Background())
	context.AfterFunc(step, func() { cancel(context.Cause(step)) })
	return work, restore
}

// deliver writes even an empty patch, so that one from an earlier run is not taken for this one's.
func deliver(document *report.Fix, proved patch.Patch, options Options) error {
	if options.PatchFile != "" {
		if err := outfile.Write(options.PatchFile, strings.NewReader(document.Patch), outfile.Shared); err != nil {
			return err
		}
		document.Saved = options.PatchFile
	}
	switch {
	case !options.Write || len(proved) == 0:
	case document.Stopped == report.Interrupted:
		document.Notes = append(document.Notes, "--write changed no file, because of the interrupt.")
	default:
		if err := proved.Write(); err != nil {
			return fmt.Errorf("%w. The report has the patch", err)
		}
		document.Written = proved.Files()
	}
	return nil
}
