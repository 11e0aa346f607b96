package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/schedscope/schedscope/internal/progress"
	"github.com/schedscope/schedscope/internal/tune"
	"github.com/schedscope/schedscope/internal/workload"
)

func tuneCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "tune [flags] TARGET [-- ARGS]",
		Short: "Find the GOMAXPROCS, CPUs or GC settings that a program runs best with",
		Long: `Find the GOMAXPROCS, CPUs or GC settings that a program runs best with.

TARGET is a main package, a .go file or an executable. It is run many times,
untraced, under every combination of the values given. A setting is recommended
only if it also beats the default in fresh rounds. Ctrl-C reports the rounds so far.`,
		Example: `  schedscope tune ./cmd/job -- -n 30000
  schedscope tune --env GOGC=200 --env GOGC=400 ./cmd/job
  schedscope tune --bench Encode ./codec
  schedscope tune --ready http://localhost:8080 --load 'hey http://localhost:8080' ./cmd/server`,
	}
	var options tune.Options
	var procs, sets, env []string
	flags := command.Flags()
	flags.StringVar(&options.Subject.Line, "cmd", "", "a command `line` in place of TARGET, run with no shell")
	flags.StringSliceVar(&procs, "procs", nil, "the `values` of GOMAXPROCS to try (default: 1,2,4... up to the CPUs)")
	flags.StringArrayVar(&sets, "cpus", nil, "a `set` of CPUs to try, such as 0-3; repeatable (Linux)")
	flags.BoolVar(&options.NUMA, "numa", false, "try the CPUs of each NUMA node (Linux)")
	flags.StringArrayVar(&env, "env", nil, "a `KEY=VALUE` to try; repeatable")
	work, trials := addWorkloadFlags(command), addTrialFlags(command)
	out := addOutputFlags(command, tuneFormats)

	command.RunE = func(command *cobra.Command, args []string) error {
		targets, args := splitAtDash(command, args)
		if len(targets) == 1 && options.Subject.Line == "" {
			options.Subject.Target = targets[0]
		} else if len(targets) > 0 || options.Subject.Line == "" {
			return errors.New("tune takes one target, or --cmd, as in `schedscope tune ./cmd/job`. The program's own arguments go after --")
		}
		var errChoices, errPlan, errWorkload error
		options.Choices, errChoices = parseChoices(procs, env, sets)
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

func parseChoices(procs, env, sets []string) ([]workload.Choice, error) {
	for _, n := range procs {
		env = append(env, "GOMAXPROCS="+strings.TrimSpace(n))
	}
	return workload.ParseChoices(env, sets)
}
