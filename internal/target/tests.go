package target

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/sys/proc"
	"github.com/schedscope/schedscope/internal/target/detect"
)

// NoTestsWarning is what a test binary prints when its pattern matches no test.
const NoTestsWarning = "testing: warning: no tests to run"

// Selection is the patterns of --test and --bench.
type Selection struct{ Test, Bench string }

// Any reports whether the user asked for tests or benchmarks.
func (s Selection) Any() bool { return s != Selection{} }

// Tests are the tests and benchmarks of one package, which may be a library.
type Tests struct {
	ImportPath string
	Dir        string // where they expect to run

	goCommand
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
	case detect.IsExecutable(name):
		binary, err := filepath.Abs(name)
		return &Tests{binary: binary}, err
	case err == nil || isPath(name):
		return nil, fmt.Errorf("%s is not a package. Name the directory that holds the tests", name)
	}
	packages, err := finder.list(ctx, []string{pattern})
	if err != nil {
		return nil, err
	}
	var found *Tests
	var paths []string
	for _, p := range packages {
		if len(p.TestGoFiles)+len(p.XTestGoFiles) > 0 {
			found = &Tests{ImportPath: p.ImportPath, Dir: p.Dir}
			found.goCommand = goCommand{workDir: p.Dir, packageDir: p.Dir, tags: tags}
			paths = append(paths, p.ImportPath)
		}
	}
	switch len(paths) {
	case 0:
		return nil, fmt.Errorf("%s has no test files. Name the directory that holds the tests", name)
	case 1:
		return found, nil
	}
	return nil, fmt.Errorf("%s matches %d packages with tests. Name one of them:\n  %s",
		name, len(paths), strings.Join(paths, "\n  "))
}

// WithOverlay returns the tests as they are with these files in place of, or beside, those on disk.
func (t *Tests) WithOverlay(files Overlay) *Tests {
	edited := *t
	edited.overlay = t.overlay.With(files)
	return &edited
}

// Command compiles the tests as `go test -c` does, inside scratch, and returns the command that runs those selected.
// Defaults are flags of the test binary, which those in GOFLAGS override.
func (t *Tests) Command(ctx context.Context, scratch string, selection Selection, defaults ...string) (proc.Command, error) {
	command := proc.Command{Path: t.binary, Dir: t.Dir, Args: slices.Clone(defaults)}
	if t.binary == "" {
		toolchain, err := t.Toolchain(ctx)
		if err != nil {
			return command, err
		}
		command.Args = append(command.Args, testFlags(toolchain.Flags)...)
		name := filepath.Base(t.Dir) + ".test"
		command.Path, err = t.compile(ctx, toolchain, scratch, name, []string{"test", "-c", "-vet=off"}, ".")
		if err != nil {
			return command, err
		}
	}
	command.Args = append(command.Args, "-test.run="+cmp.Or(selection.Test, "^$"))
	if selection.Bench != "" {
		command.Args = append(command.Args, "-test.bench="+selection.Bench)
	}
	return command, nil
}
