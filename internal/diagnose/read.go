package diagnose

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/schedscope/schedscope/internal/figure"
	"github.com/schedscope/schedscope/internal/ledger"
	"github.com/schedscope/schedscope/internal/progress"
)

// readSaved reads a recording that the user already has.
func readSaved(ctx context.Context, name string, options Options) (*evidence, error) {
	if len(options.Args) > 0 || options.Save != "" {
		return nil, errors.New("--save and arguments after -- are for a program, and " + name + " is a recording. Leave them out")
	}
	seen, err := readTrace(ctx, name, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return seen, nil
}

func readTrace(ctx context.Context, name string, options Options) (*evidence, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	options.Progress.Step("Reading " + figure.Bytes(float64(info.Size())) + " of trace")
	result, err := ledger.Read(ctx, &meter{reader: file, size: info.Size(), line: options.Progress})
	if err != nil {
		return nil, err
	}
	seen := &evidence{run: result.Run}
	if result.Cut {
		seen.notes = []string{fmt.Sprintf("The trace was cut short or is damaged. Its first %s could be read.", figure.Duration(result.Duration))}
	}
	return seen, nil
}

// meter shows how much of a file has been read.
type meter struct {
	reader     io.Reader
	read, size int64
	line       *progress.Line
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.reader.Read(p)
	if m.read += int64(n); m.size > 0 {
		m.line.Share(float64(m.read) / float64(m.size))
	}
	return n, err
}
