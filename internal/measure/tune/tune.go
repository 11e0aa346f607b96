// Package tune sweeps settings of the runtime, and recommends one only if it wins twice.
package tune

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/measure/abtest"
	"github.com/schedscope/schedscope/internal/measure/trial"
	"github.com/schedscope/schedscope/internal/measure/workload"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/cpuset"
	"github.com/schedscope/schedscope/internal/sys/progress"
	"github.com/schedscope/schedscope/internal/sys/scratch"
)

// Options say what to tune, and over which values.
type Options struct {
	Subject  workload.Subject
	Workload workload.Options
	// Choices are the values to try. If none is of GOMAXPROCS, that doubles from 1 up to the usable CPUs.
	Choices  []workload.Choice
	NUMA     bool
	Plan     trial.Plan
	Progress *progress.Line
}

// Run builds the subject, sweeps it, and confirms the winner.
func Run(ctx context.Context, options Options) (*report.Tune, error) {
	defer options.Progress.End()
	document := &report.Tune{
		Header: report.Header{Schema: report.Schema, Document: report.TuneDocument},
		Target: options.Subject.String(), Notes: []string{},
	}
	grid := newGrid(options.Choices, runtime.NumCPU())
	if options.NUMA {
		allowed, err := cpuset.Allowed()
		if err != nil {
			return nil, err
		}
		note, err := grid.addNodes(os.DirFS("/sys"), allowed)
		if err != nil {
			return nil, err
		}
		addNote(document, note)
	}
	if _, err := grid.variants(runtime.NumCPU()); err != nil {
		return nil, err
	}

	return scratch.With(func(temp string) (*report.Tune, error) {
		return document, measure(ctx, document, grid, options, temp)
	})
}

func measure(ctx context.Context, document *report.Tune, grid grid, options Options, temp string) error {
	options.Progress.Step("Preparing " + document.Target)
	work, err := workload.Prepare(ctx, options.Subject, options.Workload, temp)
	if err != nil {
		return err
	}

	search := search{
		source: abtest.WithOneScore(work.Variant), plan: options.Plan, started: time.Now(), step: options.Progress.Step,
	}
	search.plan.Progress = options.Progress.Detail
	options.Progress.Step("Checking how it takes GOMAXPROCS")
	check, err := checkProcs(ctx, work, grid.procs)
	if err != nil {
		return err
	}
	addNote(document, check.note)
	if check.ignored {
		grid.procs = nil
	}
	exported := work.ExportedProcs()
	grid.fixed = exported > 0 || check.ignored
	if exported > 0 && slices.ContainsFunc(grid.others, func(c workload.Choice) bool { return c.Key == report.CPUs }) {
		addNote(document, fmt.Sprintf("GOMAXPROCS=%d is in the environment, so pinning does not lower it. "+
			"A row that names no GOMAXPROCS ran with that.", exported))
	}
	if document.Variants, err = grid.variants(check.usual); err != nil {
		return err
	}
	// With nothing else to try, the check has already run every variant once.
	search.warmed = len(grid.others) == 0 && check.runs >= len(document.Variants)
	err = search.run(ctx, document)
	document.Notes = append(document.Notes, work.Notes()...)
	return err
}

func addNote(document *report.Tune, note string) {
	if note != "" {
		document.Notes = append(document.Notes, note)
	}
}
