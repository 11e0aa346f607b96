package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/schedscope/schedscope/internal/fix"
	"github.com/schedscope/schedscope/internal/sys/progress"
)

func fixCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "fix [flags] TARGET [-- ARGS]",
		Short: "Try the changes that the findings point to, and show the patch that helped",
		Long: `Try the changes that the findings point to, and show the patch that helped.

TARGET is a main package, a .go file, or a package with --bench or --test.
It is RUN MANY TIMES, and with higher limits than its own, so keep it away from
anything that must not be repeated or overloaded, such as a live database.

A change is offered only if it builds, exits and prints as the original does,
passes the package's tests, and wins in fresh, untraced runs. Your files change
only with --write. Ctrl-C reports what is proved so far. The exit status is 0
whether or not something helped.`,
		Example: `  schedscope fix ./cmd/job
  schedscope fix --patch job.patch ./cmd/job -- -n 30000
  schedscope fix --write --bench Publish ./queue
  schedscope fix --ready http://localhost:8080 --load ./load.sh --metric 'p99=(\S+)' ./cmd/server`,
	}
	var options fix.Options
	flags := command.Flags()
	flags.StringVar(&options.PatchFile, "patch", "",
		"also write the patch to this file, for git apply at the repository's root")
	flags.BoolVar(&options.Write, "write", false, "apply the patch")
	addDurationFlag(command, &options.Duration)
	addIgnoreFlag(command, &options.Ignore)
	endpoint := addEndpointFlag(command)
	work, trials := addWorkloadFlags(command).withMetric(), addTrialFlags(command)
	command.Annotations = map[string]string{
		trialsTitle: ": --budget is for all the changes together, and --runs for each confirmation",
	}
	flags.Lookup("cmd").Hidden = true
	out := addOutputFlags(command, fixFormats)

	command.RunE = func(command *cobra.Command, args []string) error {
		targets, args := splitAtDash(command, args)
		switch {
		case flags.Changed("cmd"):
			return errors.New(
				"fix changes source, so it takes a package and no --cmd. `schedscope tune` tries settings on a command",
			)
		case len(targets) != 1:
			return errors.New("fix takes one target, as in `schedscope fix ./cmd/job`. " +
				"The program's own arguments go after --")
		case options.Duration <= 0:
			return errors.New("--duration must be above zero, as in --duration 30s")
		}
		options.Target = targets[0]
		var errPlan, errWorkload, errEndpoint error
		options.Plan, errPlan = trials.resolve()
		options.Workload, errWorkload = work.resolve(args, trials.timeout)
		options.Endpoint, errEndpoint = endpoint()
		if err := errors.Join(errPlan, errWorkload, errEndpoint); err != nil {
			return err
		}
		options.Progress = progress.New(command.ErrOrStderr())
		document, err := fix.Run(command.Context(), options)
		if document == nil {
			return err
		}
		return errors.Join(err, out.write(command, document))
	}
	return command
}
