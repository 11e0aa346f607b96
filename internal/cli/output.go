package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/schedscope/schedscope/internal/sys/errno"
	"github.com/schedscope/schedscope/internal/sys/outfile"
)

// renderers are the formats of one kind of document, by name. JSON is always there.
type renderers[Document any] map[string]func(io.Writer, *Document) error

func (r renderers[Document]) names() []string {
	return append(slices.Sorted(maps.Keys(r)), "json")
}

// fileFormats each have a flag that names a file. The others go to standard output.
var fileFormats = map[string]string{
	"html":  "also write a page that opens offline to this `file`",
	"pprof": "also write CPU, delay, blocked time and switches to this `file`, for go tool pprof",
}

// outputFlags choose what goes to standard output, and to further files.
type outputFlags struct {
	format *choice
	json   bool
	files  map[string]*string // by format
}

// output writes one kind of document as the flags say.
type output[Document any] struct {
	*outputFlags
	renderers renderers[Document]
}

func addOutputFlags[Document any](command *cobra.Command, formats renderers[Document]) *output[Document] {
	return &output[Document]{addFormatFlags(command, formats.names()), maps.Clone(formats)}
}

func addFormatFlags(command *cobra.Command, formats []string) *outputFlags {
	o := &outputFlags{files: map[string]*string{}}
	var printed []string
	for _, format := range slices.Compact(slices.Sorted(slices.Values(formats))) {
		if usage, toFile := fileFormats[format]; toFile {
			o.files[format] = command.Flags().String(format, "", usage)
		} else {
			printed = append(printed, format)
		}
	}
	o.format = addChoiceFlag(command, "format", "text", "what goes to standard output", printed...)
	command.Flags().BoolVar(&o.json, "json", false, "short for --format json")
	command.MarkFlagsMutuallyExclusive("format", "json")
	command.PreRunE = o.checkFiles
	return o
}

// wanted lists the format for standard output, and then those for files.
func (o *outputFlags) wanted() []string {
	formats := []string{o.format.value}
	if o.json {
		formats[0] = "json"
	}
	for _, format := range slices.Sorted(maps.Keys(o.files)) {
		if *o.files[format] != "" {
			formats = append(formats, format)
		}
	}
	return formats
}

// write gives every output that it can, whichever of them fail.
func (o *output[Document]) write(command *cobra.Command, document *Document) error {
	wanted := o.wanted()
	printed := wanted[0]
	var failures []error
	// Files come first, because a pager can hold up standard output for ever.
	for _, format := range wanted[1:] {
		var content bytes.Buffer
		if name := *o.files[format]; isStdout(command, name) {
			printed = format
		} else if err := o.renderers[format](&content, document); err != nil {
			failures = append(failures, fmt.Errorf("can't write %s: %w", name, err))
		} else {
			failures = append(failures, outfile.Write(name, &content, outfile.Shared))
		}
	}
	render := o.renderers[printed]
	if printed == "json" {
		render = writeJSON[Document]
	}
	return errors.Join(append(failures, explainStdout(render(command.OutOrStdout(), document)))...)
}

// explainStdout passes other errors through. A reader that has seen enough, as head has, is no failure.
func explainStdout(err error) error {
	failure, ok := errors.AsType[*fs.PathError](err)
	switch {
	case !ok || failure.Path != os.Stdout.Name():
		return err
	case errno.IsBrokenPipe(failure):
		return nil
	}
	return fmt.Errorf("can't write to standard output: %w. What it holds is incomplete. Send it somewhere else", failure.Err)
}

// numberList can't match inside a string, where a line break is escaped.
var numberList = regexp.MustCompile(`\[\n[-+.,0-9e \n]+\]`)

// writeJSON indents, but keeps each list of numbers on one line.
func writeJSON[Document any](w io.Writer, document *Document) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(document); err != nil {
		return err
	}
	_, err := w.Write(numberList.ReplaceAllFunc(text.Bytes(), func(list []byte) []byte {
		return bytes.Join(bytes.Fields(list), nil)
	}))
	return err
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
