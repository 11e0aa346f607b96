// Package outfile writes the files that a user asks for. It treats a name as the
// shell's > does, except that a plain file is written whole or not at all.
package outfile

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/natefinch/atomic"

	"github.com/schedscope/schedscope/internal/sys/scratch"
)

// The modes of a new file, before the umask. One that exists keeps its own.
const (
	Shared  fs.FileMode = 0o666
	Private fs.FileMode = 0o600
)

// trialSize is a block, which a full disk can't give even if it can make an empty file.
const trialSize = 4096

// descriptor matches the names of files that are open already, and so can't be replaced.
var descriptor = regexp.MustCompile(`^/(dev/std(out|err)|(dev|proc/self)/fd/\d+)$`)

// destination is where a name leads.
type destination struct {
	path   string
	old    fs.FileInfo // nil if there is no such file yet
	stream bool        // a pipe, a device or a descriptor, which is written in place
}

// Check says at once if name can't be written, so that no long run is wasted on it.
func Check(name string) error {
	to, err := locate(name)
	if err == nil && !to.stream {
		err = to.draft(bytes.NewReader(make([]byte, trialSize)), Private, func(string) error { return nil })
	}
	return explain(name, err)
}

// Write replaces what name holds with content.
func Write(name string, content io.Reader, mode fs.FileMode) error {
	to, err := locate(name)
	switch {
	case err != nil:
	case to.stream:
		err = to.append(content)
	default:
		err = to.draft(content, mode, func(draft string) error { return atomic.ReplaceFile(draft, to.path) })
	}
	return explain(name, err)
}

func locate(name string) (destination, error) {
	old, err := os.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return destination{path: followLinks(name)}, nil
	case err != nil:
		return destination{}, err
	case old.Mode()&fs.ModeNamedPipe != 0, descriptor.MatchString(name):
		// Opening a pipe to try it would show its reader an empty file.
		return destination{path: name, stream: true}, nil
	}
	// A rename would replace even a read-only file.
	file, err := os.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return destination{}, err
	}
	return destination{path: followLinks(name), old: old, stream: !old.Mode().IsRegular()}, file.Close()
}

// followLinks differs from filepath.EvalSymlinks in that the file need not exist. Stat has ruled out a loop.
func followLinks(name string) string {
	next, err := os.Readlink(name)
	if err != nil {
		return name
	}
	if dir, _ := filepath.Split(name); !filepath.IsAbs(next) {
		next = dir + next // Join would take ".." without regard to links
	}
	return followLinks(next)
}

func (d destination) append(content io.Reader) error {
	file, err := os.OpenFile(d.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// draft writes content to a file beside the destination, which is gone once use has returned.
func (d destination) draft(content io.Reader, mode fs.FileMode, use func(path string) error) error {
	if d.old != nil {
		mode = d.old.Mode().Perm()
	}
	dir, _ := filepath.Split(d.path)
	file, err := os.OpenFile(dir+".schedscope-"+rand.Text(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer scratch.Hold(file.Name())()
	if d.old != nil {
		keepOwner(file, d.old)
		_ = file.Chmod(mode) // undoes the umask, on file systems that have modes
	}
	_, err = io.Copy(file, content)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return use(file.Name())
}

// explain leaves out the draft's name, which would mean nothing to the user.
func explain(name string, err error) error {
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	} else if failure, ok := errors.AsType[*os.LinkError](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("can't write %s: %w. Name a file that you may write, "+
		"in a directory that you may write and that has room", name, err)
}
