package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/schedscope/schedscope/internal/render/text"
	"github.com/schedscope/schedscope/internal/rules"
)

func explainCommand() *cobra.Command {
	kinds := rules.Kinds()
	var names []string
	for _, kind := range kinds {
		names = append(names, kind.Name)
	}
	return &cobra.Command{
		Use:       "explain [KIND]",
		Short:     "List the kinds of finding, or explain one",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: names,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return text.Kinds(command.OutOrStdout(), kinds, rules.Cutoffs())
			}
			name, _, _ := strings.Cut(args[0], ":") // a finding's ID starts with its kind
			i := slices.Index(names, name)
			if i < 0 {
				return fmt.Errorf("there is no kind of finding %q. Choose one of %s", name, strings.Join(names, ", "))
			}
			return text.Kind(command.OutOrStdout(), kinds[i])
		},
	}
}
