package cli

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

var shells = map[string]func(root *cobra.Command, w io.Writer) error{
	"bash":       func(root *cobra.Command, w io.Writer) error { return root.GenBashCompletionV2(w, true) },
	"fish":       func(root *cobra.Command, w io.Writer) error { return root.GenFishCompletion(w, true) },
	"powershell": (*cobra.Command).GenPowerShellCompletionWithDesc,
	"zsh":        (*cobra.Command).GenZshCompletion,
}

// completionCommand stands in for cobra's, which answers a misspelt shell with its help and exit status 0.
func completionCommand() *cobra.Command {
	names := slices.Sorted(maps.Keys(shells))
	return &cobra.Command{
		Use:   "completion SHELL",
		Short: "Print the script that completes commands and flags in a shell",
		Long: `Print the script that completes commands and flags in a shell.

Add the line for your shell to its start-up file:

  bash        source <(schedscope completion bash)     needs the bash-completion package
  zsh         source <(schedscope completion zsh)      after compinit
  fish        schedscope completion fish | source
  powershell  schedscope completion powershell | Out-String | Invoke-Expression`,
		Args:              takes(1, 1, "one of "+strings.Join(names, ", ")),
		ValidArgsFunction: offerFirst(func() []cobra.Completion { return names }),
		RunE: func(command *cobra.Command, args []string) error {
			generate, known := shells[args[0]]
			if !known {
				return fmt.Errorf("there is no completion for %q. Choose one of %s", args[0], strings.Join(names, ", "))
			}
			return generate(command.Root(), command.OutOrStdout())
		},
	}
}
