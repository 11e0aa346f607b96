package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/schedscope/schedscope/internal/diagnose"
	"github.com/schedscope/schedscope/internal/measure/compare"
	"github.com/schedscope/schedscope/internal/measure/workload"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/progress"
)

func compareCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "compare [flags] OLD NEW [-- ARGS]",
		Short: "Say whether a change made a program or its benchmarks better or worse",
		Long: `Say whether a change made a program or its benchmarks better or worse.

OLD and NEW are two files of go test -bench output, two saved diagnoses or lab
documents, two goroutine dumps, or two programs, which are run in turn; or give
--cmd twice. With --base, name one package: it is compared with itself at that git
revision, and the repository is not touched.`,
		Example: `  schedscope compare old.txt new.txt
  schedscope compare --base main --bench . --fail-on worse ./codec
  schedscope compare ./job-v1 ./job-v2 -- -n 30000
  schedscope compare --cmd './job' --cmd './job -batch 100'`,
	}
	var options compare.Options
	command.Flags().StringVar(&options.Base, "base", "", "compare the target with itself at this git revision")
	var analysis diagnose.AnalyzeOptions
	options.DiagnoseDumps = analysis.DumpPair
	command.Flags().StringVar(&analysis.SourceDir, "source", "", "your code (default: the enclosing module)")
	work, trials := addWorkloadFlags(command).withMetric(), addTrialFlags(command)
	conditions := addConditionFlags(command, "for both sides, with one value each")
	failOn := addGateFlag(command, string(report.Worse))
	out := addOutputFlags(command, compareFormats)

	command.RunE = func(command *cobra.Command, args []string) error {
		operands, args := splitAtDash(command, args)
		choices, errChoices := conditions.resolve()
		var errSides, errSetting, errPlan, errWorkload error
		options.Old, options.New, errSides = sides(operands, work.lines, options.Base)
		options.Setting, errSetting = workload.OneSetting(choices)
		options.Plan, errPlan = trials.resolve()
		options.Workload, errWorkload = work.resolve(args, trials.timeout)
		if err := errors.Join(errSides, errChoices, errSetting, errPlan, errWorkload); err != nil {
			return err
		}
		options.RunFlag = firstGiven(command, "procs", "cpus", "env", "tags", "bench", "test",
			"load", "metric", "runs", "budget", "warmup", "timeout")
		options.Progress = progress.New(command.ErrOrStderr())
		comparison, err := compare.Run(command.Context(), options)
		if err != nil {
			return err
		}
		return errors.Join(out.write(command, comparison), gateComparison(comparison, failOn.value != ""))
	}
	return command
}

func sides(operands, lines []string, base string) (before, after workload.Subject, err error) {
	switch {
	case base != "" && len(lines) == 0 && len(operands) <= 1:
		after.Target = "."
		if len(operands) == 1 {
			after.Target = operands[0]
		}
	case base != "":
		err = errors.New("--base takes one package, as in `schedscope compare --base main ./cmd/job`")
	case len(operands) == 2 && len(lines) == 0:
		before.Target, after.Target = operands[0], operands[1]
	case len(operands) == 0 && len(lines) == 2:
		before.Line, after.Line = lines[0], lines[1]
	default:
		err = errors.New("compare takes OLD and NEW, or --cmd twice, or --base and one package. " +
			"The programs' own arguments go after --")
	}
	return before, after, err
}
