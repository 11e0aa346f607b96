package cli

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/schedscope/schedscope/internal/measure/workload"
	"github.com/schedscope/schedscope/internal/target/serve"
)

// workloadFlags say how to run a target, and what to score.
type workloadFlags struct {
	command             *cobra.Command
	options             workload.Options
	lines               []string
	ready, load, metric string
}

func addWorkloadFlags(command *cobra.Command) *workloadFlags {
	f := &workloadFlags{command: command}
	flags := command.Flags()
	flags.StringVar(&f.options.Bench, "bench", "", "run the package's benchmarks that match")
	flags.StringVar(&f.options.Test, "test", "", "run the package's tests that match")
	flags.StringArrayVar(&f.lines, "cmd", nil, "a command in place of a target, run with no shell")
	flags.StringVar(&f.ready, "ready", "", "start the target as a server, and wait until this answers")
	flags.StringVar(&f.load, "load", "", "with --ready: the command that puts the server to work")
	addTagsFlag(command, &f.options.Tags)
	command.MarkFlagsMutuallyExclusive("bench", "test", "load")
	return f
}

func addTagsFlag(command *cobra.Command, tags *string) {
	command.Flags().StringVar(tags, "tags", "", "build tags, separated by commas")
}

// withMetric adds the flags for a score other than time.
func (f *workloadFlags) withMetric() *workloadFlags {
	flags := f.command.Flags()
	flags.StringVar(&f.metric, "metric", "", "score the number, or named groups, that this finds in the output")
	flags.BoolVar(&f.options.HigherIsBetter, "higher-is-better", false, "for --metric, or for a benchmark's own unit")
	return f
}

// line is the one --cmd of a command that has one target, or "".
func (f *workloadFlags) line() (string, error) {
	switch len(f.lines) {
	case 0:
		return "", nil
	case 1:
		return f.lines[0], nil
	}
	return "", errors.New(f.command.Name() + " takes one --cmd. `schedscope compare` takes two")
}

func (f *workloadFlags) resolve(args []string, timeout time.Duration) (options workload.Options, err error) {
	options = f.options
	options.Args, options.Timeout, options.Stdin = args, timeout, f.command.InOrStdin()
	if f.metric != "" {
		if options.Metric, err = workload.CompileMetric(f.metric); err != nil {
			return options, err
		}
	}
	options.Load, err = serve.Parse(f.ready, f.load)
	return options, err
}
