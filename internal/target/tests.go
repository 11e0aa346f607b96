package target

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Tests are the tests and benchmarks of one package, which may be a library.
type Tests struct {
	ImportPath string
	Dir        string // where they expect to run

	tags string
}

// ResolveTests finds the package that name stands for: a directory, one of its files, or a pattern.
func ResolveTests(ctx context.Context, name, tags string) (*Tests, error) {
	finder := &Program{pattern: name, tags: tags}
	switch info, err := os.Stat(name); {
	case err == nil && info.IsDir():
		finder.workDir, finder.pattern = name, "."
	case err == nil && filepath.Ext(name) == ".go":
		finder.workDir, finder.pattern = filepath.Dir(name), "."
	case err == nil || isPath(name):
		return nil, fmt.Errorf("%s is not a package. Name the directory that holds the tests", name)
	}
	output, err := finder.goCommand(ctx, nil, slices.Concat(
		[]string{"list", "-json=Dir,ImportPath,TestGoFiles,XTestGoFiles"}, finder.tagFlags(), []string{finder.pattern})...)
	if err != nil {
		return nil, err
	}
	var found *Tests
	var paths []string
	for decoder := json.NewDecoder(strings.NewReader(output)); decoder.More(); {
		var p struct {
			Dir, ImportPath           string
			TestGoFiles, XTestGoFiles []string
		}
		if err := decoder.Decode(&p); err != nil {
			return nil, fmt.Errorf("reading the output of go list: %w", err)
		}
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

// Build compiles the tests as `go test -c` does, and returns the binary, which is inside scratch.
func (t *Tests) Build(ctx context.Context, scratch string) (string, error) {
	builder := &Program{workDir: t.Dir, pattern: ".", tags: t.tags}
	return builder.compile(ctx, scratch, filepath.Base(t.Dir)+".test", "test", "-c", "-vet=off")
}
