package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/schedscope/schedscope/internal/verify"
	"github.com/schedscope/schedscope/internal/workload"
)

// verifyFlags are --verify, and the flags of its trial.
type verifyFlags struct {
	on     bool
	trials *trialFlags
}

func addVerifyFlags(command *cobra.Command) *verifyFlags {
	f := &verifyFlags{trials: addTrialFlags(command)}
	command.Flags().BoolVar(&f.on, "verify", false, "measure each finding's setting to try, in many untraced runs")
	for _, name := range trialFlagNames {
		flag := command.Flags().Lookup(name)
		flag.Usage = "with --verify: " + flag.Usage
	}
	return f
}

// resolve returns nil without --verify.
func (f *verifyFlags) resolve(args []string) (*verify.Options, error) {
	command := f.trials.command
	if !f.on {
		if flag := firstGiven(command, trialFlagNames...); flag != "" {
			return nil, fmt.Errorf("%s applies only with --verify. To limit the traced run, use --duration", flag)
		}
		return nil, nil
	}
	plan, err := f.trials.resolve()
	return &verify.Options{Plan: plan, Workload: workload.Options{Args: args, Timeout: f.trials.timeout, Stdin: command.InOrStdin()}}, err
}
