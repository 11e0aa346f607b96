package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const helpWidth = 100

func helpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "help [COMMAND]",
		Short: "Describe a command and its flags",
		Args:  takes(0, 1, "at most one command, as in `schedscope help diagnose`"),
		ValidArgsFunction: func(command *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			return offerFirst(func() (topics []cobra.Completion) {
				for _, topic := range command.Root().Commands() {
					if topic.IsAvailableCommand() {
						topics = append(topics, cobra.CompletionWithDesc(topic.Name(), topic.Short))
					}
				}
				return topics
			})(command, args, typed)
		},
		RunE: func(command *cobra.Command, args []string) error {
			topic, _, err := command.Root().Find(args)
			if err != nil {
				return err
			}
			return topic.Help()
		},
	}
}

// printUsage lists flags by the glossary's sections, where cobra has one alphabetical list.
func printUsage(command *cobra.Command) error {
	var text strings.Builder
	fmt.Fprintf(&text, "Usage:\n  %s\n", strings.TrimSuffix(command.UseLine(), " [flags]"))
	if command.HasExample() {
		fmt.Fprintf(&text, "\nExamples:\n%s\n", command.Example)
	}
	if command.HasSubCommands() {
		text.WriteString("\nCommands:\n")
		for _, sub := range command.Commands() {
			if sub.IsAvailableCommand() {
				fmt.Fprintf(&text, "  %-*s  %s\n", sub.NamePadding(), sub.Name(), sub.Short)
			}
		}
		text.WriteString("\n`schedscope COMMAND --help` says more.\n")
	}
	for _, section := range glossary {
		shown := pflag.NewFlagSet(section.title, pflag.ContinueOnError)
		shown.SortFlags = false
		for _, term := range section.in(command) {
			if flag := command.Flags().Lookup(term.flag); !flag.Hidden {
				shown.AddFlag(withPlaceholder(*flag, term.placeholder))
			}
		}
		if shown.HasFlags() {
			fmt.Fprintf(&text, "\n%s%s:\n%s", section.title, command.Annotations[section.title], shown.FlagUsagesWrapped(helpWidth))
		}
	}
	_, err := fmt.Fprint(command.OutOrStderr(), text.String())
	return err
}

// namedValue makes pflag print a placeholder, where it would print the type.
type namedValue struct {
	pflag.Value
	placeholder string
}

func (v namedValue) Type() string { return v.placeholder }

func withPlaceholder(flag pflag.Flag, placeholder string) *pflag.Flag {
	if placeholder != "" {
		_, flag.Usage = pflag.UnquoteUsage(&flag)
		flag.Value, flag.DefValue = namedValue{flag.Value, placeholder}, strings.TrimPrefix(flag.DefValue, "[]")
	}
	return &flag
}
