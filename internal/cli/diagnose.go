package cli

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/schedscope/schedscope/internal/diagnose"
	"github.com/schedscope/schedscope/internal/progress"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/serve"
	"github.com/schedscope/schedscope/internal/workload"
)

func diagnoseCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "diagnose [flags] TARGET [-- ARGS]",
		Short: "Say what scheduling costs a program, at which line, and what to try",
		Long: `Say what scheduling costs a program, at which line, and what to try.

TARGET is one of:
  a main package or .go file   built and run with tracing added, unedited
  a package's tests            with --test or --bench
  http://host:6060             a server that serves net/http/pprof
  an execution trace           or several; gzip is fine, and - is standard input
  a GODEBUG=schedtrace log     coarse: it names no line
  a built binary, or --cmd     run under GODEBUG=schedtrace`,
		Example: `  schedscope diagnose ./cmd/server -- -port 8080
  schedscope diagnose --verify ./cmd/job
  schedscope diagnose --bench Publish ./queue
  schedscope diagnose --duration 3s http://localhost:6060
  schedscope diagnose --fail-on high --json run.trace`,
	}
	var options diagnose.Options
	var ready, load string
	flags := command.Flags()
	flags.DurationVar(&options.Duration, "duration", 10*time.Second, "the longest `time` to record for")
	flags.StringVar(&options.Tests.Test, "test", "", "trace the package's tests that match this `regexp`")
	flags.StringVar(&options.Tests.Bench, "bench", "", "trace the package's benchmarks that match this `regexp`")
	flags.StringVar(&options.Line, "cmd", "", "run this command `line` in place of a target")
	flags.StringVar(&ready, "ready", "", "for a server that is started here: the `URL` that answers once it is up")
	flags.StringVar(&load, "load", "", "for a server that is started here: the command `line` to record it under")
	command.MarkFlagsMutuallyExclusive("bench", "test", "load")
	flags.StringArrayVar(&options.Headers, "header", nil, "for a URL: a `header` such as 'Authorization: Bearer TOKEN'; repeatable")
	flags.Float64Var(&options.CPULimit, "cpu-limit", 0, "the CPU limit of the container that the recording is from, in `cores`")
	flags.StringVar(&options.Tags, "tags", "", "build `tags`, separated by commas")
	flags.StringVar(&options.Source, "source", "", "the `directory` of your code (default: the enclosing module)")
	flags.StringVar(&options.Save, "save", "", "keep the recording in this `file`")
	flags.StringArrayVar(&options.Ignore, "ignore", nil, "set aside the findings with this `id` or kind; repeatable")
	verifying := addVerifyFlags(command)
	failOn := addChoiceFlag(command, "fail-on", "", "exit 1 on a finding this severe", string(report.Low), string(report.Medium), string(report.High))
	out := addOutputFlags(command, diagnosisFormats)

	command.RunE = func(command *cobra.Command, args []string) error {
		options.Targets, options.Args = splitAtDash(command, args)
		options.Stdin, options.Progress, options.ReadyTime = command.InOrStdin(), progress.New(command.ErrOrStderr()), verifying.trials.timeout
		var err error
		if options.Load, err = serve.Parse(ready, load); err != nil {
			return err
		}
		if options.Verify, err = verifying.resolve(workload.Options{
			Args: options.Args, Tags: options.Tags, Test: options.Tests.Test, Bench: options.Tests.Bench,
			Load: options.Load, Timeout: options.ReadyTime, Stdin: options.Stdin,
		}); err != nil {
			return err
		}
		diagnosis, err := diagnose.Run(command.Context(), options)
		if err != nil {
			return err
		}
		if err := out.write(command, diagnosis); err != nil {
			return err
		}
		return gateDiagnosis(diagnosis, report.Severity(failOn.value))
	}
	return command
}

func gateDiagnosis(diagnosis *report.Diagnosis, level report.Severity) error {
	switch {
	case level == "":
		return nil
	case diagnosis.Reaches(level):
		return errTripped
	case diagnosis.Verdict == report.Inconclusive:
		return errors.New("the diagnosis is inconclusive, so --fail-on can't pass it. Its notes say why")
	}
	return nil
}
