package target

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Tests are the tests and benchmarks of one package, which may be a library.
type Tests struct {
	ImportPath string
	Dir        string // where they expect to run

	tags   string
	binary string // set, and nothing else is, if they are built already
}

// ResolveTests finds what name stands for: a directory, one of its files, a pattern, or a binary from `go test -c`.
func ResolveTests(ctx context.Context, name, tags string) (*Tests, error) {
	finder, pattern := goCommand{tags: tags}, name
	switch info, err := os.Stat(name); {
	case err == nil && info.IsDir():
		finder.workDir, pattern = name, "."
	case err == nil && filepath.Ext(name) == ".go":
		finder.workDir, pattern = filepath.Dir(name), "."
	case IsExecutable(name):
		binary, err := filepath.Abs(name)
		return &Tests{binary: binary}, err
	case err == nil || isPath(name):
		return nil, fmt.Errorf("%s is not a package. Name the directory that holds the tests", name)
	}
	packages, err := finder.list(ctx, pattern)
	if err != nil {
		return nil, err
	}
	var found *Tests
	var paths []string
	for _, p := range packages {
		if len(p.TestGoFiles)+len(p.XTestGoFiles) > 0 {
			found, paths = &Tests{ImportPath: p.ImportPath, Dir: p.Dir, tags: tags}, append(paths, p.ImportPath)
		}
	}
	switch len(paths) {
	case 0:
		return nil, fmt.Errorf("%s has no test files. Name the directory that holds the tests", name)
	case 1:
		return found, nil
	}
	return nil, fmt.Errorf("%s matches %d packages with tests. Name one of them:\n  %s", name, len(paths), strings.Join(paths, "\n  "))
}

// Build compiles the tests as `go test -c` does, inside scratch, and returns the binary.
func (t *Tests) Build(ctx context.Context, scratch string) (string, error) {
	if t.binary != "" {
		return t.binary, nil
	}
	return goCommand{t.Dir, t.tags}.compile(ctx, scratch, filepath.Base(t.Dir)+".test", []string{"test", "-c", "-vet=off"}, ".")
}
