package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// What a shell offers for a flag's value, or for an operand.
var (
	freeText         cobra.CompletionFunc = cobra.NoFileCompletions
	files                                 = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	directories                           = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	runtimeVariables                      = cobra.FixedCompletions([]cobra.Completion{"GODEBUG=", "GOGC=", "GOMEMLIMIT="},
		cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveNoSpace)
)

// offer gives the words that are not yet among the operands.
func offer(words func() []cobra.Completion) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return slices.DeleteFunc(slices.Clone(words()), func(word cobra.Completion) bool {
			return slices.Contains(args, withoutDescription(word))
		}), cobra.ShellCompDirectiveNoFileComp
	}
}

// offerFirst is for a command that takes one operand.
func offerFirst(words func() []cobra.Completion) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return words(), cobra.ShellCompDirectiveNoFileComp
	}
}

func withoutDescription(word cobra.Completion) string {
	name, _, _ := strings.Cut(word, "\t")
	return name
}

func completeFlags(command *cobra.Command) {
	for _, group := range flagGroups {
		for _, value := range group.in(command) {
			if value.complete != nil {
				// This fails only for a flag that does not exist, or is registered already.
				_ = command.RegisterFlagCompletionFunc(value.flag, value.complete)
			}
		}
	}
}
