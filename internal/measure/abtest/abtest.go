// Package abtest measures settings against the default, and says in words what each wins and gives up.
package abtest

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/schedscope/schedscope/internal/measure/trial"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
	"github.com/schedscope/schedscope/internal/sys/cpuset"
)

// DefaultName is what errors and tables call the variant with no setting.
const DefaultName = "default"

// Source makes a variant of a program under a setting. Each of its runs scores one quantity.
type Source func(name string, setting report.Setting) trial.Variant

// Run tries all the settings in one trial. Procs is the default's GOMAXPROCS, or 0 if that is unknown.
func Run(
	ctx context.Context, source Source, settings []report.Setting, procs int, plan trial.Plan,
) ([]report.SettingResult, *trial.Trial, error) {
	variants := []trial.Variant{source("the "+DefaultName, nil)}
	for _, setting := range settings {
		variants = append(variants, source(setting.String(), setting))
	}
	measured, err := trial.Run(ctx, variants, plan)
	if err != nil {
		return nil, nil, err
	}
	var experiments []report.SettingResult
	for i, setting := range settings {
		scored, secondary := measured.Results(i + 1)
		experiment := report.SettingResult{Setting: setting, Result: scored[0], Method: measured.Method()}
		experiment.Secondary = secondary
		experiment.Summary, experiment.Costs = summary(experiment), costs(experiment, procs)
		experiments = append(experiments, experiment)
	}
	return experiments, measured, nil
}

func summary(e report.SettingResult) string {
	pairs := units.Plural(e.Method.Rounds, "untraced pair")
	switch e.Verdict {
	case report.Better:
		return fmt.Sprintf("measured %s in %s.", difference(e.Result), pairs)
	case report.Worse:
		return fmt.Sprintf("no gain: measured %s in %s.", difference(e.Result), pairs)
	case report.Same, report.Negligible:
		return fmt.Sprintf("no gain: within %g%% of the default in %s.", 100*e.Method.MinChange, pairs)
	}
	if e.Interval == nil {
		return fmt.Sprintf("can't tell from %s. It takes at least %d.", pairs, e.Method.MinRuns)
	}
	return fmt.Sprintf("no gain shown in %s: %s changed by between %s and %s. About %s are needed to decide.",
		pairs, e.Name, units.Change(e.Interval.Low), units.Change(e.Interval.High), units.Plural(e.RunsNeeded, "pair"))
}

// difference words a significant change: as a speed for a time, and as it is for anything else.
func difference(r report.Result) string {
	if r.Change == nil || r.Interval == nil {
		return r.Name + " " + fromTo(r)
	}
	low, change, high := 1+r.Interval.Low, 1+*r.Change, 1+r.Interval.High
	switch {
	case !strings.HasPrefix(r.Unit, "sec") || r.HigherIsBetter || low <= 0:
		return fmt.Sprintf("%s (%s to %s) on %s", units.Change(*r.Change), units.Change(r.Interval.Low),
			units.Change(r.Interval.High), r.Name)
	case change < 1:
		return fmt.Sprintf("%s faster (%s to %s)", units.Times(1/change), units.Times(1/high), units.Times(1/low))
	}
	return fmt.Sprintf("%s slower (%s to %s)", units.Times(change), units.Times(low), units.Times(high))
}

func fromTo(r report.Result) string {
	return fmt.Sprintf("from %s to %s", units.Measured(r.Old.Median, r.Unit), units.Measured(r.New.Median, r.Unit))
}

func costs(e report.SettingResult, procs int) []string {
	costs := []string{}
	if limit, err := strconv.Atoi(e.Setting["GOMAXPROCS"]); err == nil && (limit < procs || limit == 1) {
		costs = append(costs, fmt.Sprintf("It caps the process at %s, so work that runs in parallel would suffer.",
			units.Plural(limit, "core")))
	}
	if set, err := cpuset.Parse(e.Setting[report.CPUs]); err == nil {
		costs = append(costs,
			fmt.Sprintf("It holds the process to %s, even when others are idle.", units.Plural(len(set), "CPU")))
	}
	tradesMemory := e.Setting["GOGC"] != "" || e.Setting["GOMEMLIMIT"] != ""
	for _, r := range e.Secondary {
		switch {
		case r.Quantity == report.PeakMemory && (r.Verdict == report.Worse || tradesMemory):
			costs = append(costs, fmt.Sprintf("Peak memory goes %s.", fromTo(r)))
		case r.Verdict == report.Worse && r.Unit != report.VoluntarySwitches.Unit: // switches are a cause, not a cost
			name := r.Name
			if strings.Contains(r.Unit, "/") {
				name += "'s " + r.Unit
			}
			costs = append(costs, fmt.Sprintf("It takes %s %s.", name, fromTo(r)))
		}
	}
	if e.Setting["GOGC"] == "off" && e.Setting["GOMEMLIMIT"] == "" {
		costs = append(costs, "With GC off, the heap grows for as long as the program runs.")
	}
	return costs
}
