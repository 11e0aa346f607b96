// Package outfile writes the files that a user asks for, each whole or not at all.
package outfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// Check says at once if name can't be written, so that no long run is wasted on it.
func Check(name string) error {
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("can't write %s: it is not a plain file. Name a file", name)
	}
	trial, err := os.CreateTemp(filepath.Dir(name), ".schedscope")
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("can't write %s: %w. Name a file in a directory that you can write to", name, cause.Err)
	}
	return errors.Join(trial.Close(), os.Remove(trial.Name()))
}

// Write replaces name with all that content holds. A new file is private to the user.
func Write(name string, content io.Reader) error {
	if err := Check(name); err != nil {
		return err
	}
	if err := atomic.WriteFile(name, content); err != nil {
		return fmt.Errorf("can't write %s: %w", name, err)
	}
	return nil
}
