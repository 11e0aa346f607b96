package diagnose

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/schedscope/schedscope/internal/figure"
	"github.com/schedscope/schedscope/internal/ledger"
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
	result, err := ledger.Read(ctx, file, func(done int64) { options.Progress.Share(float64(done) / float64(max(info.Size(), 1))) })
	if err != nil {
		return nil, err
	}
	seen := &evidence{run: result.Run}
	if result.Cut {
		seen.notes = []string{fmt.Sprintf("The trace was cut short or is damaged. Its first %s could be read.", figure.Duration(result.Duration))}
	}
	return seen, nil
}
