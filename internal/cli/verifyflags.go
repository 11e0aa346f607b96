package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/schedscope/schedscope/internal/diagnose/verify"
	"github.com/schedscope/schedscope/internal/measure/workload"
)

// verifyFlags are --verify, and the flags of its trial.
type verifyFlags struct {
	on     bool
	trials *trialFlags
}

func addVerifyFlags(command *cobra.Command) *verifyFlags {
	f := &verifyFlags{trials: addTrialFlags(command)}
	command.Flags().BoolVar(&f.on, "verify", false, "measure each finding's setting to try, in many untraced runs")
	command.Annotations = map[string]string{trialsTitle: ", for --verify"}
	return f
}

// resolve returns nil without --verify.
func (f *verifyFlags) resolve(run workload.Options) (*verify.Options, error) {
	if !f.on {
		onlyForTrials := slices.DeleteFunc(slices.Clone(trialFlagNames), func(name string) bool {
			return name == "timeout" && run.Load != nil
		})
		if flag := firstGiven(f.trials.command, onlyForTrials...); flag != "" {
			return nil, fmt.Errorf("%s applies only with --verify. To limit the traced run, use --duration", flag)
		}
		return nil, nil
	}
	plan, err := f.trials.resolve()
	return &verify.Options{Plan: plan, Workload: run}, err
}
