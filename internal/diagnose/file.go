package diagnose

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/schedscope/schedscope/internal/sys/interrupt"
	"github.com/schedscope/schedscope/internal/target"
)

// File is a recording that the user already has.
type File struct {
	Path  string    // or target.Stdin
	Stdin io.Reader // read if Path says so
}

// Record reads the file.
func (f File) Record(ctx context.Context, options RecordOptions) (*Recording, error) {
	name := f.Path
	if name == target.Stdin {
		name = "standard input"
	}
	recording, err := interrupt.Await(ctx, func() (*Recording, error) { return f.read(ctx, options) })
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	recording.Name = name
	recording.NotRepeatable = "a saved trace can't be run again. Name the program's package instead"
	recording.noteCut()
	recording.noteChildWork()
	return recording, nil
}

func (f File) read(ctx context.Context, options RecordOptions) (*Recording, error) {
	reader := options.reader(0)
	pipe := f.Stdin
	if f.Path != target.Stdin {
		if info, err := os.Stat(f.Path); err != nil || info.Mode().IsRegular() {
			return reader.readFile(ctx, f.Path)
		}
		file, err := os.Open(f.Path)
		if err != nil {
			return nil, errors.Unwrap(err)
		}
		defer func() { _ = file.Close() }()
		pipe = file
	}
	if !options.KeepPiped {
		return reader.read(ctx, pipe, 0)
	}
	return withTemp(func(temp string) (*Recording, error) {
		kept, err := os.Create(filepath.Join(temp, "piped"))
		if err != nil {
			return nil, err
		}
		_, err = io.Copy(kept, pipe)
		if err := errors.Join(err, kept.Close()); err != nil {
			return nil, err
		}
		return reader.readFile(ctx, kept.Name())
	})
}
