package cli

import (
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/spf13/cobra"

	"github.com/schedscope/schedscope/internal/fix"
	"github.com/schedscope/schedscope/internal/sys/progress"
)

// fixBudget is longer than a trial's, since it covers builds and diagnoses too.
const fixBudget = 90 * time.Second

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
	flags.StringVar(&options.PatchFile, "patch", "", "also write the patch to this file, for git apply at the repository's root")
	flags.BoolVar(&options.Write, "write", false, "apply the patch")
	flags.DurationVar(&options.Duration, "duration", 10*time.Second, "record for at most this long, in each diagnosis")
	flags.StringArrayVar(&options.Ignore, "ignore", nil, "leave these findings alone; repeatable")
	endpoint := flags.String("endpoint", "", "fix only what slows the requests whose name matches this regular expression")
	work, trials := addWorkloadFlags(command).withMetric(), addTrialFlags(command)
	trials.plan.Budget = fixBudget
	flags.Lookup("budget").DefValue = fixBudget.String()
	flags.Lookup("budget").Usage = "take about this long at most in all, unless only --runs is given"
	flags.Lookup("runs").Usage = "confirm each change with this many rounds"
	flags.Lookup("warmup").Usage = "unless this is 0, the first run is not measured"
	flags.Lookup("cmd").Hidden = true
	out := addOutputFlags(command, fixFormats)

	command.RunE = func(command *cobra.Command, args []string) error {
		targets, args := splitAtDash(command, args)
		switch {
		case flags.Changed("cmd"):
			return errors.New("fix changes source, so it takes a package and no --cmd. `schedscope tune` tries settings on a command")
		case len(targets) != 1:
			return errors.New("fix takes one target, as in `schedscope fix ./cmd/job`. The program's own arguments go after --")
		case options.Duration <= 0:
			return errors.New("--duration must be above zero, as in --duration 30s")
		}
		options.Target = targets[0]
		var errPlan, errWorkload error
		options.Plan, errPlan = trials.resolve()
		options.Workload, errWorkload = work.resolve(args, trials.timeout)
		err := errors.Join(errPlan, errWorkload)
		if err != nil {
			return err
		}
		if *endpoint != "" {
			if options.Endpoint, err = regexp.Compile(*endpoint); err != nil {
				return fmt.Errorf("--endpoint takes a regular expression, as in --endpoint '^GET /orders': %w", err)
			}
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
