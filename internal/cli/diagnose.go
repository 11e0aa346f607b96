package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/schedscope/schedscope/internal/diagnose"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/progress"
	"github.com/schedscope/schedscope/internal/target"
)

func diagnoseCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "diagnose [flags] TARGET [-- ARGS]",
		Short: "Say what scheduling costs a program, at which line, and what to try",
		Long: `Say what scheduling costs a program, at which line, and what to try.

TARGET is one of:
  a main package or .go files  built and run with tracing added, unedited
  a package's tests            with --test or --bench
  http://host:6060             a server that serves net/http/pprof
  an execution trace           or several; gzip is fine, and - is standard input
  a goroutine dump, or two     finds the root of a hang or a leak
  mutex, block, CPU profiles   alone, together, or with dumps
  a GODEBUG=schedtrace log     coarse: it names no line
  a built binary, or --cmd     run under GODEBUG=schedtrace`,
		Example: `  schedscope diagnose ./cmd/server -- -port 8080
  schedscope diagnose --verify ./cmd/job
  schedscope diagnose --bench Publish ./queue
  schedscope diagnose --duration 3s http://localhost:6060
  schedscope diagnose --fail-on high --json run.trace`,
	}
	var job diagnose.Job
	request := &job.Request
	flags := command.Flags()
	flags.StringArrayVar(&request.Headers, "header", nil,
		"send this to a URL, as in 'Authorization: Bearer TOKEN'; repeatable")
	flags.StringVar(&job.Analysis.SourceDir, "source", "", "your code (default: the enclosing module)")
	addDurationFlag(command, &request.Run.Duration)
	flags.DurationVar(&job.Window.From, "from", 0, "look only at the trace from this time on, such as 1.5s")
	flags.DurationVar(&job.Window.To, "to", 0, "look only at the trace up to this time")
	flags.StringVar(&job.Perfetto, "perfetto", "", "also write a timeline for ui.perfetto.dev to this file")
	flags.Float64Var(&job.Analysis.CPULimit, "cpu-limit", 0,
		"judge by this CPU limit of the recording's container, such as 1.5")
	addIgnoreFlag(command, &job.Analysis.Ignore)
	endpoint := addEndpointFlag(command)
	flags.StringVar(&request.Save, "save", "", "also write the recording to this file")
	work := addWorkloadFlags(command)
	verifying := addVerifyFlags(command)
	failOn := addGateFlag(command, string(report.Low), string(report.Medium), string(report.High))
	out := addOutputFlags(command, diagnosisFormats)

	command.RunE = func(command *cobra.Command, args []string) error {
		request.Targets, request.Run.Args = splitAtDash(command, args)
		run, err := work.resolve(request.Run.Args, verifying.trials.timeout)
		if err != nil {
			return err
		}
		var errLine, errVerify error
		request.Line, errLine = work.line()
		job.Verify, errVerify = verifying.resolve(run)
		if err := errors.Join(errLine, errVerify); err != nil {
			return err
		}
		if job.Analysis.Endpoint, err = endpoint(); err != nil {
			return err
		}
		request.Tests = target.Selection{Test: run.Test, Bench: run.Bench}
		request.Tags = run.Tags
		request.Run.Stdin = run.Stdin
		request.Run.Load, request.Run.ReadyTimeout = run.Load, run.Timeout
		job.Progress = progress.New(command.ErrOrStderr())
		diagnosis, err := job.Run(command.Context())
		if diagnosis == nil {
			return err
		}
		return errors.Join(err, out.write(command, diagnosis), gateDiagnosis(diagnosis, report.Severity(failOn.value)))
	}
	return command
}
