package watch

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"
)

const (
	privateDir = 0o700
	// A partial file of this age was left by a process that died while writing it.
	abandonedAfter = 10 * time.Minute
)

// Only files with such names are ever removed.
var (
	snapshotPattern = regexp.MustCompile(`^watch-\d{8}T\d{6}\.\d{3}Z-\d+-[\w-]*\.trace$`)
	partialPattern  = regexp.MustCompile(`^\.watch-\d+\.partial$`)
)

var unsafeInName = regexp.MustCompile(`[^\w-]+`)

// snapshotName sorts by time.
func snapshotName(at time.Time, label string) string {
	return fmt.Sprintf("watch-%s-%d-%.40s.trace",
		at.UTC().Format("20060102T150405.000Z"), os.Getpid(), unsafeInName.ReplaceAllString(label, "_"))
}

// save writes a file whole or not at all, for its owner's eyes only, and returns its path.
func (e *Evidence) save(name string, content io.WriterTo) (string, error) {
	if err := os.MkdirAll(e.Dir, privateDir); err != nil {
		return "", err
	}
	partial, err := os.CreateTemp(e.Dir, ".watch-*.partial")
	if err != nil {
		return "", err
	}
	_, err = content.WriteTo(&cappedWriter{partial, e.MaxBytes})
	if err == nil {
		err = partial.Sync()
	}
	file := filepath.Join(e.Dir, name)
	if err = errors.Join(err, partial.Close()); err == nil {
		err = os.Rename(partial.Name(), file)
	}
	if err != nil {
		return "", errors.Join(err, os.Remove(partial.Name()))
	}
	return file, nil
}

type cappedWriter struct {
	to   io.Writer
	room int64
}

func (w *cappedWriter) Write(p []byte) (int, error) {
	if w.room -= int64(len(p)); w.room < 0 {
		return 0, errors.New("it is larger than Evidence.MaxBytes: raise that")
	}
	return w.to.Write(p)
}

// prune removes the oldest snapshots until the caps hold, whichever process
// wrote them. It spares the file keep even if the clock has been set back.
func (e *Evidence) prune(keep string) error {
	entries, err := os.ReadDir(e.Dir)
	if err != nil {
		return err
	}
	kept, err := os.Stat(keep)
	if err != nil {
		return err
	}
	files, bytes := 1, kept.Size()
	var errs []error
	for _, entry := range slices.Backward(entries) {
		info, err := entry.Info()
		if err != nil || !info.Mode().IsRegular() || entry.Name() == kept.Name() {
			continue
		}
		remove := partialPattern.MatchString(entry.Name()) && time.Since(info.ModTime()) > abandonedAfter
		if snapshotPattern.MatchString(entry.Name()) {
			files, bytes = files+1, bytes+info.Size()
			remove = files > e.MaxFiles || bytes > e.MaxBytes
		}
		if !remove {
			continue
		}
		if err := os.Remove(filepath.Join(e.Dir, entry.Name())); !errors.Is(err, fs.ErrNotExist) {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}
