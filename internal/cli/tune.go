package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/schedscope/schedscope/internal/measure/tune"
	"github.com/schedscope/schedscope/internal/sys/progress"
)

func tuneCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "tune [flags] TARGET [-- ARGS]",
		Short: "Find the GOMAXPROCS, CPUs or GC settings that a program runs best with",
		Long: `Find the GOMAXPROCS, CPUs or GC settings that a program runs best with.

TARGET is a main package, a .go file or an executable. It is run many times,
untraced, under every combination of the conditions. Without --procs, GOMAXPROCS
is tried at 1, 2, 4... up to the CPUs. A setting is recommended only if it also
beats the default in confirmation runs. Ctrl-C reports the rounds so far.`,
		Example: `  schedscope tune ./cmd/job -- -n 30000
  schedscope tune --env GOGC=200 --env GOGC=400 ./cmd/job
  schedscope tune --bench Encode ./codec
  schedscope tune --ready http://localhost:8080 --load 'hey http://localhost:8080' ./cmd/server`,
	}
	var options tune.Options
	command.Flags().BoolVar(&options.NUMA, "numa", false, "the CPUs of each NUMA node (Linux)")
	work, trials := addWorkloadFlags(command).withMetric(), addTrialFlags(command)
	conditions := addConditionFlags(command, "each of which is tried")
	out := addOutputFlags(command, tuneFormats)

	command.RunE = func(command *cobra.Command, args []string) error {
		targets, args := splitAtDash(command, args)
		var err error
		if options.Subject.Line, err = work.line(); err != nil {
			return err
		}
		if len(targets) == 1 && options.Subject.Line == "" {
			options.Subject.Target = targets[0]
		} else if len(targets) > 0 || options.Subject.Line == "" {
			return errors.New("tune takes one target, or --cmd, as in `schedscope tune ./cmd/job`. " +
				"The program's own arguments go after --")
		}
		var errChoices, errPlan, errWorkload error
		options.Choices, errChoices = conditions.resolve()
		options.Plan, errPlan = trials.resolve()
		options.Workload, errWorkload = work.resolve(args, trials.timeout)
		if err := errors.Join(errChoices, errPlan, errWorkload); err != nil {
			return err
		}
		options.Progress = progress.New(command.ErrOrStderr())
		document, err := tune.Run(command.Context(), options)
		if err != nil {
			return err
		}
		return out.write(command, document)
	}
	return command
}
