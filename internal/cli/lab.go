package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/schedscope/schedscope/internal/measure/lab"
	"github.com/schedscope/schedscope/internal/report/text"
	"github.com/schedscope/schedscope/internal/sys/progress"
)

const brokerPasswordVariable = "SCHEDSCOPE_BROKER_PASSWORD"

func labCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "lab [flags] [EXPERIMENT...]",
		Short: "Measure what scheduling costs on this machine, and test common claims about it",
		Long: `Measure what scheduling costs on this machine, and test common claims about it.

With no names it runs every experiment, which takes a few minutes. Stop other
work first. Ctrl-C reports what is finished. The runtime that is measured is
the one that schedscope was built with.`,
		Example: `  schedscope lab --quick
  schedscope lab switch timer
  schedscope lab mqtt --broker mqtt://ann@localhost:1883
  schedscope lab --json > before.json`,
		ValidArgsFunction: offer(lab.Names),
	}
	var options lab.Options
	flags := command.Flags()
	list := flags.Bool("list", false, "list the experiments and their claims, and run none")
	flags.BoolVar(&options.Quick, "quick", false, "take about a minute, with fewer and shorter runs")
	addRunsFlag(command, &options.Runs)
	flags.StringVar(&options.Broker, "broker", "",
		"run mqtt against this broker; the password may be in $"+brokerPasswordVariable)
	out := addOutputFlags(command, labFormats)

	command.RunE = func(command *cobra.Command, names []string) error {
		if err := checkRuns(command, options.Runs); err != nil {
			return err
		}
		if *list {
			document, err := lab.List(names)
			if err != nil {
				return err
			}
			out.renderers["text"] = text.LabList
			return out.write(command, document)
		}
		options.Names = names
		options.Password = os.Getenv(brokerPasswordVariable)
		options.Progress = progress.New(command.ErrOrStderr())
		document, err := lab.Run(command.Context(), options)
		if document == nil {
			return err
		}
		return errors.Join(out.write(command, document), err)
	}
	return command
}
