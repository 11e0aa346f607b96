package cli

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/schedscope/schedscope/internal/serve"
	"github.com/schedscope/schedscope/internal/workload"
)

// workloadFlags say how to run a target untraced, and what to score.
type workloadFlags struct {
	command             *cobra.Command
	options             workload.Options
	ready, load, metric string
}

func addWorkloadFlags(command *cobra.Command) *workloadFlags {
	f := &workloadFlags{command: command}
	flags := command.Flags()
	flags.StringVar(&f.options.Tags, "tags", "", "build `tags`, separated by commas")
	flags.StringVar(&f.options.Bench, "bench", "", "score the package's benchmarks that match this `regexp`")
	flags.StringVar(&f.options.Test, "test", "", "time the package's tests that match this `regexp`")
	flags.StringVar(&f.ready, "ready", "", "for a server: the `URL` that answers once it is up")
	flags.StringVar(&f.load, "load", "", "for a server: the command `line` to time against it")
	flags.StringVar(&f.metric, "metric", "", "score the number that this `regexp` finds in the output")
	flags.BoolVar(&f.options.HigherIsBetter, "higher-is-better", false, "for --metric, or a benchmark's own unit")
	command.MarkFlagsMutuallyExclusive("bench", "test", "load")
	return f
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
