package compare

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/schedscope/schedscope/internal/measure/trial"
	"github.com/schedscope/schedscope/internal/measure/workload"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
	"github.com/schedscope/schedscope/internal/target"
	"github.com/schedscope/schedscope/internal/target/gitrev"
)

func comparePrograms(ctx context.Context, document *report.Comparison, options Options, temp string) (err error) {
	defer options.Progress.End()
	if options.Base != "" {
		document.Old = document.New + " at " + options.Base
		if options.Old, err = atBase(ctx, options, temp); err != nil {
			return err
		}
	}
	options.Workload.ScoreEveryMetric = true
	var variants []trial.Variant
	var workloads []*workload.Workload
	// The two directories' names are of one length, since even the length of a program's path can shift its speed.
	// The new side goes first, so that a mistake in the user's setup is not blamed on the copy of the base.
	for _, side := range []struct {
		role, name string
		subject    workload.Subject
	}{{"new", document.New, options.New}, {"old", document.Old, options.Old}} {
		options.Progress.Step("Preparing " + side.name)
		name, dir := fmt.Sprintf("%s (%s)", side.role, side.name), filepath.Join(temp, side.role)
		if err := os.Mkdir(dir, 0o700); err != nil {
			return err
		}
		work, err := workload.Prepare(ctx, side.subject, options.Workload, dir)
		if err != nil && ctx.Err() == nil && options.Base != "" && side.role == "old" {
			return fmt.Errorf("can't build %s, whose copy holds only what git tracks: %w", side.name, err)
		}
		if err != nil {
			return err
		}
		variants = slices.Insert(variants, 0, work.Variant(name, options.Setting))
		workloads = append(workloads, work)
	}

	options.Progress.Step("Comparing")
	options.Plan.Progress = options.Progress.Detail
	measured, err := trial.Run(ctx, variants, options.Plan)
	if errors.Is(err, trial.ErrNothingInCommon) && options.Workload.Bench != "" {
		return fmt.Errorf("%s and %s have no benchmark in common", document.Old, document.New)
	}
	if err != nil {
		return err
	}
	describe(document, measured, options)
	for _, work := range workloads {
		for _, note := range work.Notes() {
			if !slices.Contains(document.Notes, note) {
				document.Notes = append(document.Notes, note)
			}
		}
	}
	return nil
}

func describe(document *report.Comparison, measured *trial.Trial, options Options) {
	method := measured.Method()
	document.Method, document.Setting, document.Inconclusive = &method, options.Setting, measured.Shortfall()
	if method.Stopped == report.Interrupted && document.Inconclusive == "" {
		document.Notes = append(document.Notes, fmt.Sprintf("Interrupted after %s.", units.Plural(method.Rounds, "round")))
	}
	scored, secondary := measured.Results(1)
	ofBenchmarks := options.Workload.Bench != "" && options.Workload.Metric == nil
	var pairs []pair
	for i, result := range slices.Concat(scored, secondary) {
		if result.Quantity != report.PeakMemory {
			pairs = append(pairs, pair{
				Quantity: result.Quantity, before: result.Old.Runs, after: result.New.Runs, primary: i < len(scored),
			})
		}
	}
	if ofBenchmarks {
		document.Results = judgeBenchmarks(pairs, measured.Test)
	} else {
		for i, result := range scored {
			if result.Verdict == report.Worse {
				scored[i].Causes = causes(result, secondary, measured.Test.Config)
			}
		}
		scored[0].Secondary = secondary
		document.Results = scored
	}
	for variant, side := range []string{document.Old, document.New} {
		var names []string
		var all []report.Quantity
		for _, series := range measured.Series(variant) {
			all = append(all, series.Quantity)
			if series.Scored {
				names = append(names, series.Name)
			}
		}
		noteUnmatched(document, side, names, pairs)
		noteUnmatchedUnits(document, side, all, pairs)
	}
}

// atBase returns the new side's counterpart in a copy of the base revision.
func atBase(ctx context.Context, options Options, temp string) (workload.Subject, error) {
	path, err := sourcePath(ctx, options.New.Target, options.Workload)
	if err != nil {
		return workload.Subject{}, err
	}
	options.Progress.Step("Copying " + options.Base)
	path, err = gitrev.Copy(ctx, options.Base, path, temp)
	return workload.Subject{Target: path}, err
}

// sourcePath is the absolute path of the directory or .go file that a target names.
func sourcePath(ctx context.Context, name string, options workload.Options) (string, error) {
	if info, err := os.Stat(name); err == nil {
		if !info.IsDir() && filepath.Ext(name) != ".go" {
			return "", fmt.Errorf("--base builds its target from source, and %s is not a package. Name its directory", name)
		}
		return filepath.Abs(name)
	}
	if options.Bench != "" || options.Test != "" {
		tests, err := target.ResolveTests(ctx, name, options.Tags)
		if err != nil {
			return "", err
		}
		return tests.Dir, nil
	}
	found, err := target.ResolveRunnable(ctx, name, options.Tags)
	if err != nil {
		return "", err
	}
	return found.Program.Dir, nil
}
