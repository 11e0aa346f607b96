package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/schedscope/schedscope/internal/measure/stats"
	"github.com/schedscope/schedscope/internal/measure/trial"
	"github.com/schedscope/schedscope/internal/report"
)

// trialFlags say how long a trial goes on, and how it is judged.
type trialFlags struct {
	command   *cobra.Command
	plan      trial.Plan
	timeout   time.Duration
	minChange percentage
	stat      *choice
}

var trialFlagNames = []string{"runs", "budget", "warmup", "timeout", "alpha", "min-change", "stat"}

func addTrialFlags(command *cobra.Command) *trialFlags {
	f := &trialFlags{command: command, minChange: percentage(stats.Defaults.MinChange)}
	flags := command.Flags()
	addRunsFlag(command, &f.plan.Runs)
	flags.DurationVar(&f.plan.Budget, "budget", time.Minute,
		"measure for about this long at most, unless only --runs is given")
	flags.IntVar(&f.plan.Warmup, "warmup", 1, "start with this many rounds that are not measured")
	flags.DurationVar(&f.timeout, "timeout", time.Minute, "fail if one run, or the wait for --ready, takes longer")
	flags.Float64Var(&f.plan.Alpha, "alpha", stats.Defaults.Alpha, "the chance of any false verdict")
	flags.Var(&f.minChange, "min-change", "the smallest change that matters")
	f.stat = addChoiceFlag(command, "stat", string(stats.Defaults.Stat), "the statistical test",
		string(report.Rank), string(report.Welch))
	return f
}

func (f *trialFlags) resolve() (trial.Plan, error) {
	plan, given := f.plan, f.command.Flags().Changed
	plan.MinChange, plan.Stat = float64(f.minChange), report.Stat(f.stat.value)
	if err := checkRuns(f.command, plan.Runs); err != nil {
		return plan, err
	}
	switch {
	case plan.Budget <= 0 || f.timeout <= 0:
		return plan, errors.New("--budget and --timeout must be above zero, as in --budget 2m")
	case plan.Warmup < 0:
		return plan, errors.New("--warmup can't be below zero")
	case !(plan.Alpha >= 1e-9 && plan.Alpha <= 0.5):
		return plan, errors.New("--alpha must be from 1e-9 to 0.5, as in --alpha 0.01")
	case given("runs") && !given("budget"):
		plan.Budget = 0
	}
	return plan, nil
}

func addRunsFlag(command *cobra.Command, runs *int) {
	command.Flags().IntVar(runs, "runs", 0, "measure this many rounds, each of which runs every variant once")
}

func checkRuns(command *cobra.Command, runs int) error {
	if command.Flags().Changed("runs") && (runs < 1 || runs > stats.MaxRuns) {
		return fmt.Errorf("--runs must be from 1 to %d", stats.MaxRuns)
	}
	return nil
}

// firstGiven returns the first of the named flags that the user set, with its dashes, or "".
func firstGiven(command *cobra.Command, names ...string) string {
	for _, name := range names {
		if command.Flags().Changed(name) {
			return "--" + name
		}
	}
	return ""
}

// percentage is a flag that holds a fraction, and is written as "2.5%".
type percentage float64

func (p *percentage) String() string { return fmt.Sprintf("%g%%", 100*float64(*p)) }
func (p *percentage) Type() string   { return "percent" }

func (p *percentage) Set(text string) error {
	digits, marked := strings.CutSuffix(text, "%")
	value, err := strconv.ParseFloat(digits, 64)
	switch {
	case err != nil || !(value >= 0 && value <= 1e6):
		return errors.New("write a percentage, as in 2%")
	case !marked && value > 0 && value < 1:
		return fmt.Errorf("write %g%% or %.6g%%, whichever you mean", value, 100*value)
	}
	*p = percentage(value / 100)
	return nil
}
