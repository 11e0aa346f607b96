package target

import (
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Program is a main package that can be built.
type Program struct {
	Name string // what `go build` would call the binary
	Dir  string // as the go command spells it; it drops an overlay for any other spelling

	goCommand
	patterns []string // name the package from where that runs
	files    []string // all of its Go files
	deps     []string
	byFiles  bool // patterns are files, built without the rest of their directory
}

// DependsOn reports whether the program imports a package, directly or not.
func (p *Program) DependsOn(importPath string) bool { return slices.Contains(p.deps, importPath) }

// Patterns name the program to a go command that runs in Dir.
func (p *Program) Patterns() []string {
	if p.byFiles {
		return p.patterns
	}
	return []string{"."}
}

func inDirectory(ctx context.Context, dir, tags string) (*Program, error) {
	dir, err := realPath(dir)
	if err != nil {
		return nil, err
	}
	return findProgram(ctx, dir, tags, ".")
}

// AreGoFiles reports whether names are two or more Go files, which `go run` takes for one program.
func AreGoFiles(names []string) bool {
	return len(names) > 1 && !slices.ContainsFunc(names, func(name string) bool { return filepath.Ext(name) != ".go" })
}

// ResolveFiles returns the program that Go files of one directory make, as `go run` builds it. One file means
// its whole package, unless it is a program by itself: a script outside a module, one that the build ignores,
// or one of several mains.
func ResolveFiles(ctx context.Context, names []string, tags string) (*Program, error) {
	var dir string
	var paths []string
	for i, name := range names {
		if _, err := os.Stat(name); err != nil {
			return nil, fmt.Errorf("there is no file %s. Name the program's .go files, or its directory", name)
		}
		own, err := realPath(filepath.Dir(name))
		if err != nil {
			return nil, err
		}
		if i > 0 && own != dir {
			return nil, fmt.Errorf("%s and %s are in different directories. Name the files of one program", names[0], name)
		}
		dir = own
		paths = append(paths, filepath.Join(dir, filepath.Base(name)))
	}
	first := filepath.Base(names[0])
	if len(names) == 1 {
		whole, err := findProgram(ctx, dir, tags, ".")
		if err == nil && slices.Contains(whole.files, first) && whole.countMains() == 1 {
			return whole, nil
		}
	}
	program, err := findProgram(ctx, dir, tags, paths...)
	if err != nil {
		return nil, err
	}
	program.Name, program.byFiles = strings.TrimSuffix(first, ".go"), true
	return program, nil
}

func realPath(name string) (string, error) {
	name, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(name)
}

func findProgram(ctx context.Context, workDir, tags string, patterns ...string) (*Program, error) {
	program := &Program{goCommand: goCommand{workDir: workDir, tags: tags}, patterns: patterns}
	packages, err := program.list(ctx, patterns, "-e")
	if err != nil {
		return nil, err
	}
	found, err := onlyMain(strings.Join(patterns, " "), packages)
	if err != nil {
		return nil, err
	}
	if strings.Contains(patterns[0], "...") {
		program.patterns = []string{found.ImportPath}
	}
	program.Name, program.Dir = filepath.Base(found.Dir), found.Dir
	program.packageDir = found.Dir
	program.deps = found.Deps
	program.files = slices.Concat(found.GoFiles, found.CgoFiles)
	return program, nil
}

func onlyMain(pattern string, packages []listed) (listed, error) {
	var mains []string
	var found listed
	for _, p := range packages {
		if p.Name == "main" {
			mains, found = append(mains, p.ImportPath), p
		}
	}
	switch {
	case len(mains) == 1:
		return found, nil
	case len(mains) > 1:
		return found, fmt.Errorf("%s matches %d programs. Name one of them:\n  %s",
			pattern, len(mains), strings.Join(mains, "\n  "))
	case len(packages) != 1:
		return found, fmt.Errorf("%s matches no main package. Name the directory that has func main", pattern)
	case packages[0].Error != nil:
		return found, &notProgramError{
			problem: packages[0].Error.Err + "\n",
			advice:  "Name a main package, a .go file or a trace",
		}
	}
	return found, &notProgramError{
		problem: packages[0].ImportPath + " is a library, not a program. ",
		advice:  "Name a main package, or trace its benchmarks or tests with --bench or --test",
	}
}

// notProgramError keeps its advice apart, since what else may be named depends on the command.
type notProgramError struct{ problem, advice string }

func (e *notProgramError) Error() string { return e.problem + e.advice }

func (p *Program) countMains() (mains int) {
	for _, name := range p.files {
		// A file that does not parse is for the compiler to report.
		file, _ := parser.ParseFile(token.NewFileSet(), filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution)
		if file != nil && slices.ContainsFunc(file.Decls, func(decl ast.Decl) bool {
			function, ok := decl.(*ast.FuncDecl)
			return ok && function.Recv == nil && function.Name.Name == "main"
		}) {
			mains++
		}
	}
	return mains
}
