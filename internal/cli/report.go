package cli

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/schedscope/schedscope/internal/report"
)

// largestDocument is far above any that schedscope writes.
const largestDocument = 64 << 20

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
		data, err := readDocument(command.Context(), args[0], command.InOrStdin())
		if err != nil {
			return err
		}
		name := args[0]
		if name == "-" {
			name = "standard input"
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
				return fmt.Errorf("%s is a %s document, which has no %s form. It has %s", name, header.Document, format, strings.Join(document.names(), ", "))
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

// readDocument gives way to Ctrl-C, since a pipe may never end.
func readDocument(ctx context.Context, name string, input io.Reader) ([]byte, error) {
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, fmt.Errorf("%w. Name a file that was saved from --json", err)
		}
		defer func() { _ = file.Close() }()
		input = file
	}
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = io.ReadAll(io.LimitReader(transform.NewReader(input, unicode.BOMOverride(transform.Nop)), largestDocument))
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case err := <-done:
		if strings.HasPrefix(string(data[:min(len(data), 16)]), "go 1.") {
			return nil, fmt.Errorf("%s is an execution trace. Give it to `schedscope diagnose`", name)
		}
		return data, err
	}
}
