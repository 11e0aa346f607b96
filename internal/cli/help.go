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

// printUsage lists flags by group, where cobra has one alphabetical list.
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
	for _, group := range flagGroups {
		shown := pflag.NewFlagSet(group.title, pflag.ContinueOnError)
		shown.SortFlags = false
		for _, value := range group.in(command) {
			if flag := command.Flags().Lookup(value.flag); !flag.Hidden {
				shown.AddFlag(withPlaceholder(*flag, value.placeholder))
			}
		}
		if shown.HasFlags() {
			fmt.Fprintf(&text, "\n%s%s:\n%s", group.title, command.Annotations[group.title],
				shown.FlagUsagesWrapped(helpWidth))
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
