package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// commands are in the order of the help.
var commands = []func() *cobra.Command{
	diagnoseCommand,
	fixCommand,
	explainCommand,
	vetCommand,
	tuneCommand,
	compareCommand,
	labCommand,
	reportCommand,
	completionCommand,
	versionCommand,
}

func init() { cobra.EnableCommandSorting = false }

// Root returns a new tree of all the commands.
func Root() *cobra.Command {
	root := &cobra.Command{
		Use:   "schedscope COMMAND [flags] TARGET [-- ARGS]",
		Short: "Find what a Go program loses to the scheduler, and at which line",
		Long: `Find what a Go program loses to the scheduler, and at which line.
Then measure, untraced, whether a change helped.

The exit status is 0 when done, 1 when a check such as --fail-on fails, and 2 when it could not be done.`,
		Example: `  schedscope diagnose ./cmd/job
  schedscope compare --base main ./cmd/job`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	for _, command := range commands {
		root.AddCommand(command())
	}
	root.SetHelpCommand(helpCommand())
	root.InitDefaultHelpCmd()
	// Cobra's own --version would take -v, which reads as "verbose". The help lists neither flag.
	root.Flags().Bool("version", false, "print the version")
	root.Flags().Lookup("version").Hidden = true
	for _, command := range append([]*cobra.Command{root}, root.Commands()...) {
		command.Flags().BoolP("help", "h", false, "print this help")
		command.Flags().Lookup("help").Hidden = true
		completeFlags(command)
	}
	root.SetUsageFunc(printUsage)
	root.SetFlagErrorFunc(explainFlagError)
	return root
}

func explainFlagError(command *cobra.Command, err error) error {
	hint := fmt.Sprintf("See `%s --help`.", command.CommandPath())
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		// The go command's flags take one dash, so that is what its users type. The h of -html has passed for -h.
		letters, _, _ := strings.Cut(unknown.GetSpecifiedShortnames(), "=")
		for _, name := range []string{letters, "h" + letters} {
			if command.Flags().Lookup(name) != nil {
				return fmt.Errorf("flags take two dashes: write --%s", name)
			}
		}
		if command.HasParent() && strings.Contains(command.Use, "[-- ARGS]") {
			hint = "The program's own arguments go after --. " + hint
		}
	}
	return fmt.Errorf("%w\n%s", err, hint)
}

// takes accepts a range of numbers of operands, and otherwise says what the command takes.
func takes(minCount, maxCount int, what string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) < minCount || len(args) > maxCount {
			return fmt.Errorf("%s takes %s", command.Name(), what)
		}
		return nil
	}
}
