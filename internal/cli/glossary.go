package cli

import (
	"slices"

	"github.com/spf13/cobra"
)

// A term says what a flag's value is, in every command that has the flag.
type term struct {
	flag        string
	placeholder string               // "" for a switch
	complete    cobra.CompletionFunc // nil for a switch, and for a choice, which knows its words
}

// A section is a heading in the help, and its flags in order.
type section struct {
	title string
	terms []term
}

// A command can add a remark to one of these titles, as an annotation of that name.
const (
	conditionsTitle = "Conditions"
	trialsTitle     = "Trials"
)

var glossary = []section{
	{"What to work on", []term{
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
	{"What to do", []term{
		{"duration", "TIME", freeText},
		{"cpu-limit", "CORES", freeText},
		{"ignore", "ID-OR-KIND", offer(diagnosisKinds)},
		{"verify", "", nil},
		{"metric", "REGEXP", freeText},
		{"higher-is-better", "", nil},
		{"fix", "", nil},
		{"list", "", nil},
	}},
	{conditionsTitle, []term{
		{"procs", "LIST", freeText},
		{"env", "KEY=VALUE", runtimeVariables},
		{"cpus", "SET", freeText},
		{"numa", "", nil},
	}},
	{trialsTitle, []term{
		{"quick", "", nil},
		{"budget", "TIME", freeText},
		{"runs", "N", freeText},
		{"warmup", "N", freeText},
		{"timeout", "TIME", freeText},
		{"alpha", "P", freeText},
		{"min-change", "PERCENT", freeText},
		{"stat", "TEST", nil},
	}},
	{"Output", []term{
		{"format", "FORMAT", nil},
		{"json", "", nil},
		{"html", "FILE", files},
		{"pprof", "FILE", files},
		{"save", "FILE", files},
		{"fail-on", "LEVEL", nil},
		{"version", "", nil},
		{"help", "", nil},
	}},
}

// in returns the terms whose flags the command has.
func (s section) in(command *cobra.Command) []term {
	return slices.DeleteFunc(slices.Clone(s.terms), func(t term) bool { return command.Flags().Lookup(t.flag) == nil })
}
