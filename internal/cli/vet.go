package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/schedscope/schedscope/internal/vetdriver"
)

func vetCommand() *cobra.Command {
	passes := ""
	for _, pass := range vetdriver.Passes() {
		passes += fmt.Sprintf("\n  %-11s  %s", pass.Name, pass.Summary)
	}
	command := &cobra.Command{
		Use:   "vet [flags] [PACKAGES]",
		Short: "Find the scheduling problems that show in source",
		Long: `Find the scheduling problems that show in source, without running anything.

PACKAGES are as for go vet, and ./... if there are none. The exit status is 1 if
there are findings. To silence one, put this comment on its line or just above:

  //schedscope:ignore PASS reason

Passes, each of which schedscope explain describes:` + passes,
		Example: `  schedscope vet
  schedscope vet --fix ./internal/...
  go vet -vettool="$(command -v schedscope)" ./...`,
		ValidArgsFunction: directories,
	}
	var options vetdriver.Options
	flags := command.Flags()
	flags.BoolVar(&options.Fix, "fix", false, "apply the fixes that are safe, and report what is left")
	flags.BoolVar(&options.Tests, "tests", false, "check _test.go files too")
	addTagsFlag(command, &options.Tags)
	out := addOutputFlags(command, vetFormats)

	command.RunE = func(command *cobra.Command, args []string) error {
		options.Patterns = args
		document, err := vetdriver.Run(command.Context(), options)
		if err != nil {
			return err
		}
		switch {
		case len(document.Findings) > 0:
			err = errCheckFailed
		case len(document.Errors) > 0:
			err = errors.New("some packages could not be checked. Fix their errors, or leave them out")
		}
		return errors.Join(out.write(command, document), err)
	}
	return command
}
