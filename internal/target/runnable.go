package target

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"

	"github.com/schedscope/schedscope/internal/target/detect"
)

// ResolveRunnable is Resolve for a command that runs its target: a File is an executable, by its absolute path.
func ResolveRunnable(ctx context.Context, name, tags string) (Target, error) {
	const choices = "Name a main package, a .go file or an executable, or use --cmd"
	switch _, err := os.Stat(name); {
	case err != nil && isAddress(name):
		return Target{}, fmt.Errorf("%s is a running server, whose settings can't be changed from here. "+
			"Name its program, with --ready and --load", name)
	case os.IsNotExist(err) && isPath(name):
		return Target{}, fmt.Errorf("there is no file or directory %s. %s", name, choices)
	}
	found, err := Resolve(ctx, name, tags)
	if wrong, ok := errors.AsType[*notProgramError](err); ok {
		wrong.advice = "Name a main package or an executable, or a package's benchmarks with --bench"
	}
	if err != nil || found.Program != nil {
		return found, err
	}
	if !detect.IsExecutable(name) {
		return Target{}, fmt.Errorf("%s is not a program. %s", name, choices)
	}
	found.File, err = filepath.Abs(name)
	return found, err
}

// ProcsCall returns where the main package sets GOMAXPROCS, as "main.go:12", or "" if it does not.
func (p *Program) ProcsCall() string {
	positions := token.NewFileSet()
	for _, name := range p.files {
		file, err := parser.ParseFile(positions, filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			continue
		}
		for node := range ast.Preorder(file) {
			call, ok := node.(*ast.CallExpr)
			if !ok || len(call.Args) != 1 || types.ExprString(call.Fun) != "runtime.GOMAXPROCS" {
				continue
			}
			if value := types.ExprString(call.Args[0]); value != "0" && value != "-1" { // these only ask
				return fmt.Sprintf("%s:%d", name, positions.Position(call.Pos()).Line)
			}
		}
	}
	return ""
}
