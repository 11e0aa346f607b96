package target

import (
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
)

// Program is a main package that can be built.
type Program struct {
	Name string // what `go build` would call the binary
	Dir  string // as the go command spells it; it drops an overlay for any other spelling

	goCommand
	pattern string   // names the package from where that runs
	files   []string // all of its Go files
	alone   bool     // pattern is one file, built without the rest of its directory
}

func inDirectory(ctx context.Context, dir, tags string) (*Program, error) {
	dir, err := realPath(dir)
	if err != nil {
		return nil, err
	}
	return findProgram(ctx, dir, ".", tags)
}

// ofFile takes a file to mean its package, unless it is a program by itself:
// a script outside a module, one that the build ignores, or one of several mains.
func ofFile(ctx context.Context, name, tags string) (*Program, error) {
	dir, err := realPath(filepath.Dir(name))
	if err != nil {
		return nil, err
	}
	file := filepath.Base(name)
	if whole, err := findProgram(ctx, dir, ".", tags); err == nil && slices.Contains(whole.files, file) && whole.countMains() == 1 {
		return whole, nil
	}
	program, err := findProgram(ctx, dir, filepath.Join(dir, file), tags)
	if err != nil {
		return nil, err
	}
	program.Name, program.alone = strings.TrimSuffix(file, ".go"), true
	return program, nil
}

func realPath(name string) (string, error) {
	name, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(name)
}

func findProgram(ctx context.Context, workDir, pattern, tags string) (*Program, error) {
	program := &Program{goCommand: goCommand{workDir, tags}, pattern: pattern}
	packages, err := program.list(ctx, pattern, "-e")
	if err != nil {
		return nil, err
	}
	found, err := onlyMain(pattern, packages)
	if err != nil {
		return nil, err
	}
	if strings.Contains(pattern, "...") {
		program.pattern = found.ImportPath
	}
	program.Name, program.Dir = filepath.Base(found.Dir), found.Dir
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
		return found, fmt.Errorf("%s matches %d programs. Name one of them:\n  %s", pattern, len(mains), strings.Join(mains, "\n  "))
	case len(packages) != 1:
		return found, fmt.Errorf("%s matches no main package. Name the directory that has func main", pattern)
	case packages[0].Error != nil:
		return found, &notProgramError{problem: packages[0].Error.Err + "\n", advice: "Name a main package, a .go file or a trace"}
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
