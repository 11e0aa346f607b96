package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

var commands = []func() *cobra.Command{
	diagnoseCommand,
	tuneCommand,
	compareCommand,
	labCommand,
	vetCommand,
	reportCommand,
	explainCommand,
	versionCommand,
}

// Root returns a new tree of all the commands.
func Root() *cobra.Command {
	root := &cobra.Command{
		Use:           "schedscope",
		Short:         "Find what a Go program loses to the scheduler, and at which line",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	for _, command := range commands {
		root.AddCommand(command())
	}
	root.SetFlagErrorFunc(explainFlagError)
	return root
}

func explainFlagError(command *cobra.Command, err error) error {
	hint := fmt.Sprintf("See `%s --help`.", command.CommandPath())
	if strings.Contains(command.Use, "[-- ARGS]") && strings.HasPrefix(err.Error(), "unknown") {
		hint = "The program's own arguments go after --. " + hint
	}
	return fmt.Errorf("%w\n%s", err, hint)
}
