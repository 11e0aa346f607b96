package cli

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/schedscope/schedscope/internal/diagnose"
	"github.com/schedscope/schedscope/internal/progress"
	"github.com/schedscope/schedscope/internal/render/text"
	"github.com/schedscope/schedscope/internal/report"
)

func diagnoseCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "diagnose [flags] TARGET [-- ARGS]",
		Short: "Say what scheduling costs a program, at which line, and what to try",
		Long: `Say what scheduling costs a program, at which line, and what to try.

TARGET is a main package, a .go file or an execution trace. A program is built
and run with tracing added; its source is not changed.`,
		Example: `  schedscope diagnose ./cmd/server -- -port 8080
  schedscope diagnose run.trace
  schedscope diagnose --verify ./cmd/job
  schedscope diagnose --fail-on high --json ./cmd/job`,
	}
	var options diagnose.Options
	flags := command.Flags()
	flags.DurationVar(&options.Duration, "duration", 10*time.Second, "stop a program that has not ended after this `time`")
	flags.StringVar(&options.Tags, "tags", "", "build `tags`, separated by commas")
	flags.StringVar(&options.Source, "source", "", "the `directory` of your code (default: the enclosing module)")
	flags.StringVar(&options.Save, "save", "", "keep the trace in this `file`")
	flags.StringArrayVar(&options.Ignore, "ignore", nil, "set aside the findings with this `id` or kind; repeatable")
	verifying := addVerifyFlags(command)
	failOn := addChoiceFlag(command, "fail-on", "", "exit 1 on a finding this severe", string(report.Low), string(report.Medium), string(report.High))
	out := addOutputFlags(command, renderers[report.Diagnosis]{"text": text.Diagnosis})

	command.RunE = func(command *cobra.Command, args []string) error {
		var targets []string
		if targets, options.Args = splitAtDash(command, args); len(targets) != 1 {
			return errors.New("diagnose takes one target, as in `schedscope diagnose ./cmd/server`. The program's own arguments go after --")
		}
		options.Target, options.Stdin, options.Progress = targets[0], command.InOrStdin(), progress.New(command.ErrOrStderr())
		var err error
		if options.Verify, err = verifying.resolve(options.Args); err != nil {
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
