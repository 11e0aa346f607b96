package target

import (
	"context"
	"path/filepath"
	"runtime"
	"slices"
)

// BuildPlain compiles the program as it is, and returns the binary, which is inside scratch.
func (p *Program) BuildPlain(ctx context.Context, scratch string) (string, error) {
	return p.compile(ctx, scratch, p.Name, "build")
}

func (p *Program) compile(ctx context.Context, scratch, name string, verb ...string) (string, error) {
	binary := filepath.Join(scratch, "plain", name)
	if runtime.GOOS == "windows" {
		binary += ".exe"
	}
	// Stamping runs `git status`, which writes to the user's repository.
	args := slices.Concat(verb, []string{"-buildvcs=false", "-o", binary}, p.tagFlags(), []string{p.pattern})
	_, err := p.goCommand(ctx, []string{"GOTMPDIR=" + scratch}, args...)
	return binary, err
}
