// Package scratch keeps track of temporary files, so that none outlasts the process.
package scratch

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"sync"
)

// held has the paths that are still to be removed.
var held sync.Map

// noRoom goes by the text, since most such errors come from the output of go or git.
var noRoom = regexp.MustCompile(`(?i)no space left on device|not enough space on the disk|disk quota exceeded|out of diskspace`)

// New makes a private directory. The path is absolute, since children run in other directories.
func New() (dir string, remove func(), err error) {
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", nil, err
	}
	dir, err = os.MkdirTemp(parent, "schedscope")
	if err != nil {
		return "", nil, fmt.Errorf("can't make a temporary directory: %w. "+
			"Set TMPDIR to a directory that you can write to", err)
	}
	return dir, Hold(dir), nil
}

// With gives work a new directory, and removes it afterwards.
func With[Result any](work func(dir string) (Result, error)) (result Result, err error) {
	dir, remove, err := New()
	if err != nil {
		return result, err
	}
	defer remove()
	result, err = work(dir)
	return result, Explain(err, dir)
}

// Explain adds advice to an error from work in dir, if it says that a disk is full.
func Explain(err error, dir string) error {
	if err == nil || !noRoom.MatchString(err.Error()) {
		return err
	}
	return fmt.Errorf("%w\nIf it is %s that is full, make room there, or set TMPDIR to another directory",
		err, filepath.Dir(dir))
}

// Hold leaves a file or directory for RemoveAll, unless remove has removed it by then.
func Hold(path string) (remove func()) {
	held.Store(path, nil)
	return func() {
		if os.RemoveAll(path) == nil {
			held.Delete(path)
		}
	}
}

// RemoveAll is for a process that is about to exit, with work unfinished or not.
func RemoveAll() {
	for path := range held.Range {
		_ = os.RemoveAll(path.(string)) // nothing more can be done about it
		held.Delete(path)
	}
}
