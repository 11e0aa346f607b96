package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// renderers are the formats of one kind of document, by name. JSON is always there.
type renderers[Document any] map[string]func(io.Writer, *Document) error

// output is the flags that choose what goes to standard output.
type output[Document any] struct {
	renderers renderers[Document]
	format    *choice
	json      bool
}

func addOutputFlags[Document any](command *cobra.Command, formats renderers[Document]) *output[Document] {
	formats["json"] = writeJSON[Document]
	o := &output[Document]{renderers: formats}
	o.format = addChoiceFlag(command, "format", "text", "what goes to standard output", slices.Sorted(maps.Keys(formats))...)
	command.Flags().BoolVar(&o.json, "json", false, "short for --format json")
	command.MarkFlagsMutuallyExclusive("format", "json")
	return o
}

func (o *output[Document]) write(command *cobra.Command, document *Document) error {
	format := o.format.value
	if o.json {
		format = "json"
	}
	return o.renderers[format](command.OutOrStdout(), document)
}

func writeJSON[Document any](w io.Writer, document *Document) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

// choice is a flag that takes one of a few words.
type choice struct {
	value   string
	allowed []string
}

func addChoiceFlag(command *cobra.Command, name, initial, usage string, allowed ...string) *choice {
	c := &choice{value: initial, allowed: allowed}
	command.Flags().Var(c, name, usage+": "+strings.Join(allowed, ", "))
	// This fails only for a flag that does not exist.
	_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp))
	return c
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return "word" }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("choose one of %s", strings.Join(c.allowed, ", "))
	}
	c.value = value
	return nil
}
