package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/schedscope/schedscope/internal/measure/workload"
)

// conditionFlags say what a target runs under.
type conditionFlags struct{ procs, env, sets []string }

// addConditionFlags takes a remark for the help, on what the command does with several values.
func addConditionFlags(command *cobra.Command, remark string) *conditionFlags {
	f := &conditionFlags{}
	flags := command.Flags()
	flags.StringSliceVar(&f.procs, "procs", nil, "GOMAXPROCS; commas separate values")
	flags.StringArrayVar(&f.env, "env", nil, "a variable, such as GOGC=400; repeatable")
	flags.StringArrayVar(&f.sets, "cpus", nil, "a set of CPUs, such as 0-3,8; repeatable (Linux)")
	command.Annotations = map[string]string{conditionsTitle: ", " + remark}
	return f
}

func (f *conditionFlags) resolve() ([]workload.Choice, error) {
	env := slices.Clone(f.env)
	for _, n := range f.procs {
		env = append(env, "GOMAXPROCS="+strings.TrimSpace(n))
	}
	return workload.ParseChoices(env, f.sets)
}
