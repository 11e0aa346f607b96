// Package verify measures, untraced, what the findings of a diagnosis suggest trying.
package verify

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/measure/abtest"
	"github.com/schedscope/schedscope/internal/measure/trial"
	"github.com/schedscope/schedscope/internal/measure/workload"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
	"github.com/schedscope/schedscope/internal/sys/interrupt"
	"github.com/schedscope/schedscope/internal/sys/progress"
	"github.com/schedscope/schedscope/internal/sys/scratch"
	"github.com/schedscope/schedscope/internal/target"
)

// maxTracingSlowdown is well above the worst slowdown from tracing.
const maxTracingSlowdown = 10

// Options say how to run the program that was diagnosed.
type Options struct {
	Workload workload.Options
	Plan     trial.Plan
}

// Skip notes why a diagnosis can't be verified. The reason is a clause.
func Skip(diagnosis *report.Diagnosis, reason string) {
	diagnosis.Notes = append(diagnosis.Notes, "The findings can't be verified, because "+reason+".")
}

// Findings sets Verified in each finding that has something to try. Program is
// what name resolved to, or nil if its tests were diagnosed. A run
// that fails becomes a note, since the diagnosis stands without it.
func Findings(
	ctx context.Context, name string, program *target.Program, diagnosis *report.Diagnosis, options Options, line *progress.Line,
) error {
	var settings []report.Setting
	index := func(try map[string]string) int {
		return slices.IndexFunc(settings, func(s report.Setting) bool { return maps.Equal(s, try) })
	}
	for _, finding := range diagnosis.Findings {
		if len(finding.Try) > 0 && index(finding.Try) < 0 {
			settings = append(settings, finding.Try)
		}
	}
	if len(settings) == 0 {
		diagnosis.Notes = append(diagnosis.Notes, "There was nothing to verify: no finding has a setting to try. "+
			"`schedscope compare` measures a change to the code.")
		return nil
	}

	var measured *trial.Trial
	experiments, err := scratch.With(func(temp string) (experiments []report.SettingResult, err error) {
		line.Step("Building " + name + " without tracing")
		work, err := build(ctx, name, program, options.Workload, temp)
		if err != nil {
			return nil, err
		}
		line.Step("Verifying; Ctrl-C reports the rounds so far")
		options.Plan.Progress = line.Detail
		variant := abtest.WithOneScore(work.Variant)
		experiments, measured, err = abtest.Run(ctx, variant, settings, diagnosis.Totals.GOMAXPROCS, options.Plan)
		return experiments, err
	})
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, interrupt.ErrInterrupted):
		Skip(diagnosis, "the untraced runs were interrupted")
		return nil
	case err != nil:
		Skip(diagnosis, strings.TrimSuffix(err.Error(), "."))
		return nil
	}
	untraced := experiments[0].Old.Median
	if experiments[0].Quantity == report.WallTime && untraced*maxTracingSlowdown < diagnosis.Totals.Seconds {
		Skip(diagnosis, fmt.Sprintf("the program took only %s when it was run again, so it did other work than in "+
			"the trace. It may keep a cache, or need its standard input, which is repeated only from a file",
			units.Seconds(untraced)))
		return nil
	}
	for i, finding := range diagnosis.Findings {
		if at := index(finding.Try); at >= 0 {
			diagnosis.Findings[i].Verified = &experiments[at]
		}
	}
	if shortfall := measured.Shortfall(); shortfall != "" {
		diagnosis.Notes = append(diagnosis.Notes, shortfall)
	}
	if program != nil {
		diagnosis.Notes = append(diagnosis.Notes, overridden(experiments, program.ProcsCall())...)
	}
	return nil
}

// build compiles the untraced program. Ctrl-C ends only the build, since there is a diagnosis to report.
func build(
	ctx context.Context, name string, program *target.Program, options workload.Options, temp string,
) (*workload.Workload, error) {
	building, restore := interrupt.Divert(ctx)
	defer restore()
	if program != nil {
		return workload.OfProgram(building, program, options, temp)
	}
	return workload.Prepare(building, workload.Subject{Target: name}, options, temp)
}

// overridden returns a note for each setting of GOMAXPROCS that the program may have replaced with its own.
// OwnCall is where it does so, or "".
func overridden(experiments []report.SettingResult, ownCall string) (notes []string) {
	for _, tried := range experiments {
		if ownCall != "" && tried.Setting["GOMAXPROCS"] != "" && tried.Verdict != report.Better {
			notes = append(notes, fmt.Sprintf("The program may set GOMAXPROCS itself, at %s. If it does, %v changed nothing.",
				ownCall, tried.Setting))
		}
	}
	return notes
}
