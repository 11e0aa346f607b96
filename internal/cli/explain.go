package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/schedscope/schedscope/internal/diagnose/rules"
	"github.com/schedscope/schedscope/internal/report/text"
	"github.com/schedscope/schedscope/internal/vetdriver"
)

func explainCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "explain [KIND]",
		Short: "List the kinds of finding, or explain one",
		Long: `List the kinds of finding that diagnose reports, or explain one.

KIND may also be a pass of vet, or the ID of a finding from either command.`,
		Example: `  schedscope explain
  schedscope explain ping-pong
  schedscope explain busyloop`,
		Args:              takes(0, 1, "at most one kind, as in `schedscope explain ping-pong`"),
		ValidArgsFunction: offerFirst(allKinds),
		RunE: func(command *cobra.Command, args []string) error {
			out := command.OutOrStdout()
			if len(args) == 0 {
				return text.Kinds(out, rules.Kinds(), rules.Cutoffs())
			}
			name, _, _ := strings.Cut(args[0], ":") // a finding's ID starts with its kind
			var names []string
			for _, kind := range rules.Kinds() {
				if kind.Name == name {
					return text.Kind(out, kind)
				}
				names = append(names, kind.Name)
			}
			for _, pass := range vetdriver.Passes() {
				if pass.Name == name {
					_, err := fmt.Fprintf(out, "%s: %s\n\n%s\n", pass.Name, pass.Summary, strings.TrimSpace(pass.Help))
					return err
				}
				names = append(names, pass.Name)
			}
			return fmt.Errorf("there is no kind of finding %q. Choose one of %s", name, strings.Join(names, ", "))
		},
	}
}

func diagnosisKinds() (kinds []cobra.Completion) {
	for _, kind := range rules.Kinds() {
		kinds = append(kinds, cobra.CompletionWithDesc(kind.Name, kind.Problem))
	}
	return kinds
}

func allKinds() []cobra.Completion {
	kinds := diagnosisKinds()
	for _, pass := range vetdriver.Passes() {
		kinds = append(kinds, cobra.CompletionWithDesc(pass.Name, pass.Summary))
	}
	return kinds
}
