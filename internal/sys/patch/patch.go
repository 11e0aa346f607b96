// Package patch holds changes to Go files in memory, shows them as a diff, and writes them.
package patch

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/schedscope/schedscope/internal/sys/outfile"
)

// Patch is the changed files, by absolute path.
type Patch map[string]Versions

// Versions is a file's text before and after.
type Versions struct{ Old, New []byte }

// Then returns the patch that has the effect of p and then next.
func (p Patch) Then(next Patch) Patch {
	both := Patch{}
	maps.Copy(both, p)
	for name, versions := range next {
		if earlier, ok := p[name]; ok {
			versions.Old = earlier.Old
		}
		both[name] = versions
	}
	return both
}

// Files lists the changed files in order.
func (p Patch) Files() []string { return slices.Sorted(maps.Keys(p)) }

// Overlay is the new text of each file.
func (p Patch) Overlay() map[string][]byte {
	overlay := map[string][]byte{}
	for name, versions := range p {
		overlay[name] = versions.New
	}
	return overlay
}

// Diff is for `git apply` in root, which holds all the files.
func (p Patch) Diff(root string) string {
	var text strings.Builder
	for _, name := range p.Files() {
		path := strings.TrimPrefix(name, strings.TrimSuffix(root, string(filepath.Separator))+string(filepath.Separator))
		before, after := quoted("a/"+filepath.ToSlash(path)), quoted("b/"+filepath.ToSlash(path))
		if _, hunks, differs := bytes.Cut(diff.Diff(before, p[name].Old, after, p[name].New), []byte("\n")); differs {
			fmt.Fprintf(&text, "diff --git %s %s\n%s", before, after, hunks)
		}
	}
	return text.String()
}

func quoted(path string) string {
	if strings.ContainsAny(path, " \t\n\"\\") {
		return strconv.Quote(path)
	}
	return path
}

// Write replaces each file whole. It writes none unless all are as they were read, and can be written.
func (p Patch) Write() error {
	files := p.Files()
	for _, name := range files {
		if err := checkWritable(name, p[name].Old); err != nil {
			return fmt.Errorf("no file was changed: %w", err)
		}
	}
	for i, name := range files {
		if err := outfile.Write(name, bytes.NewReader(p[name].New), outfile.Shared); err != nil {
			return fmt.Errorf("only %d of %d files were changed: %w", i, len(files), err)
		}
	}
	return nil
}

func checkWritable(name string, old []byte) error {
	if now, err := os.ReadFile(name); err != nil || !bytes.Equal(now, old) {
		return fmt.Errorf("%s has changed since it was read", name)
	}
	if info, err := os.Stat(name); err == nil && info.Mode()&0o200 == 0 {
		return fmt.Errorf("%s is read-only", name)
	}
	if err := outfile.Check(name); err != nil { // its advice is for a name that the user chose
		return fmt.Errorf("can't write %s: %w", name, errors.Unwrap(err))
	}
	return nil
}
