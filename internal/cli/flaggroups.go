package cli

import (
	"slices"

	"github.com/spf13/cobra"
)

// A flagValue says what a flag's value is, in every command that has the flag.
type flagValue struct {
	flag        string
	placeholder string               // "" for a switch
	complete    cobra.CompletionFunc // nil for a switch, and for a choice, which knows its words
}

// A flagGroup is a heading in the help, and its flags in order.
type flagGroup struct {
	title string
	flags []flagValue
}

// A command can add a remark to one of these titles, as an annotation of that name.
const (
	conditionsTitle = "Conditions"
	trialsTitle     = "Trials"
)

const outputTitle = "Output"

var flagGroups = []flagGroup{
	{"What to work on", []flagValue{
		{"base", "REVISION", freeText},
		{"bench", "REGEXP", freeText},
		{"test", "REGEXP", freeText},
		{"tests", "", nil},
		{"cmd", "LINE", files},
		{"ready", "URL", freeText},
		{"load", "LINE", files},
		{"header", "'NAME: VALUE'", freeText},
		{"broker", "URL", freeText},
		{"tags", "LIST", freeText},
		{"source", "DIR", directories},
	}},
	{"What to do", []flagValue{
		{"duration", "TIME", freeText},
		{"from", "TIME", freeText},
		{"to", "TIME", freeText},
		{"cpu-limit", "CORES", freeText},
		{"ignore", "ID-OR-KIND", offer(diagnosisKinds)},
		{"endpoint", "REGEXP", freeText},
		{"verify", "", nil},
		{"metric", "REGEXP", freeText},
		{"higher-is-better", "", nil},
		{"fix", "", nil},
		{"write", "", nil},
		{"list", "", nil},
	}},
	{conditionsTitle, []flagValue{
		{"procs", "LIST", freeText},
		{"env", "KEY=VALUE", runtimeVariables},
		{"cpus", "SET", freeText},
		{"numa", "", nil},
	}},
	{trialsTitle, []flagValue{
		{"quick", "", nil},
		{"budget", "TIME", freeText},
		{"runs", "N", freeText},
		{"warmup", "N", freeText},
		{"timeout", "TIME", freeText},
		{"alpha", "P", freeText},
		{"min-change", "PERCENT", freeText},
		{"stat", "TEST", nil},
	}},
	{outputTitle, []flagValue{
		{"format", "FORMAT", nil},
		{"json", "", nil},
		{"patch", "FILE", files},
		{"html", "FILE", files},
		{"pprof", "FILE", files},
		{"perfetto", "FILE", files},
		{"save", "FILE", files},
		{"fail-on", "LEVEL", nil},
		{"version", "", nil},
		{"help", "", nil},
	}},
}

// in returns those of the group's flags that the command has.
func (g flagGroup) in(command *cobra.Command) []flagValue {
	return slices.DeleteFunc(slices.Clone(g.flags), func(v flagValue) bool { return command.Flags().Lookup(v.flag) == nil })
}

// outputFileFlags returns the names of the command's flags that name a file to write.
func outputFileFlags(command *cobra.Command) (names []string) {
	for _, group := range flagGroups {
		for _, value := range group.in(command) {
			if group.title == outputTitle && value.placeholder == "FILE" {
				names = append(names, value.flag)
			}
		}
	}
	return names
}
