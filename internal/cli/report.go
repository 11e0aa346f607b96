package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/target/detect"
)

// maxDocumentBytes is far above any that schedscope writes.
const maxDocumentBytes = 64 << 20

// savedDocument is the renderers of any kind of document.
type savedDocument interface {
	names() []string
	rewrite(command *cobra.Command, flags *outputFlags, name string, data []byte) error
}

func reportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "report [flags] SAVED.json",
		Short: "Render a saved document again, in any format",
		Long: `Render a saved document again, in any format.

SAVED.json is the --json output of any command, or - for standard input.
Neither the trace nor the source is needed.`,
		Example: `  schedscope diagnose --json ./cmd/job > job.json
  schedscope report --html job.html job.json
  schedscope report --format markdown job.json`,
		Args: takes(1, 1, "one saved document, as in `schedscope report job.json`"),
	}
	var formats []string
	for _, document := range savedDocuments {
		formats = append(formats, document.names()...)
	}
	flags := addFormatFlags(command, formats)

	command.RunE = func(command *cobra.Command, args []string) error {
		data, err := detect.ReadText(command.Context(), args[0], command.InOrStdin(), maxDocumentBytes)
		if err != nil {
			return fmt.Errorf("%w. Name a file that was saved from --json", err)
		}
		name := args[0]
		if name == "-" {
			name = "standard input"
		}
		if detect.IsTrace(data) {
			return fmt.Errorf("%s is an execution trace. Give it to `schedscope diagnose`", name)
		}
		header, err := report.ReadHeader(data)
		if err != nil {
			return fmt.Errorf("%s %w", name, err)
		}
		document, known := savedDocuments[header.Document]
		if !known {
			return fmt.Errorf("%s is a %q document, and this schedscope knows only %s. Use a later release",
				name, header.Document, strings.Join(slices.Sorted(maps.Keys(savedDocuments)), ", "))
		}
		for _, format := range flags.wanted() {
			if !slices.Contains(document.names(), format) {
				return fmt.Errorf("%s is a %s document, which has no %s form. It has %s",
					name, header.Document, format, strings.Join(document.names(), ", "))
			}
		}
		return document.rewrite(command, flags, name, data)
	}
	return command
}

func (r renderers[Document]) rewrite(command *cobra.Command, flags *outputFlags, name string, data []byte) error {
	document, err := report.Decode[Document](data)
	if err != nil {
		return fmt.Errorf("%s %w", name, err)
	}
	return (&output[Document]{flags, r}).write(command, document)
}
