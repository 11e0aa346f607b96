package target

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/sys/proc"
)

// goCommand is how the go command is run for one package.
type goCommand struct {
	workDir string
	tags    string
	overlay Overlay
	// packageDir is the package's directory as the go command spells it.
	packageDir string
}

// TempEnv sends the temporary files of the go command, its linker and the C
// compiler to scratch, since each leaves them behind when it is interrupted.
func TempEnv(scratch string) []string {
	return []string{"GOTMPDIR=" + scratch, "TMPDIR=" + scratch}
}

func (g goCommand) run(ctx context.Context, env []string, args ...string) (string, error) {
	output, err := proc.Ask(ctx, proc.Command{Path: "go", Args: args, Dir: g.workDir, Env: env}, args[0])
	if errors.Is(err, exec.ErrNotFound) {
		return "", errors.New("building a program needs the go command, which is not on the PATH. " +
			"Install Go, or name a program that is already built")
	}
	return output, err
}

// listed is a package as `go list` describes it.
type listed struct {
	Name, Dir, ImportPath     string
	GoFiles, CgoFiles         []string
	TestGoFiles, XTestGoFiles []string
	Deps                      []string
	Error                     *struct{ Err string }
}

func (g goCommand) list(ctx context.Context, patterns []string, flags ...string) (packages []listed, err error) {
	const fields = "-json=Name,Dir,ImportPath,GoFiles,CgoFiles,TestGoFiles,XTestGoFiles,Deps,Error"
	output, err := g.run(ctx, nil, slices.Concat([]string{"list", fields}, flags, g.tagFlags(), patterns)...)
	if err != nil {
		return nil, err
	}
	for decoder := json.NewDecoder(strings.NewReader(output)); decoder.More(); {
		var p listed
		if err := decoder.Decode(&p); err != nil {
			return nil, fmt.Errorf("reading the output of go list: %w", err)
		}
		packages = append(packages, p)
	}
	return packages, nil
}

func (g goCommand) tagFlags() []string {
	if g.tags == "" {
		return nil
	}
	return []string{"-tags=" + g.tags}
}

// Workspace returns the go.work file that builds in dir use, or "" if there is none.
func Workspace(ctx context.Context, dir string) (string, error) {
	output, err := goCommand{workDir: dir}.run(ctx, nil, "env", "GOWORK")
	if file := strings.TrimSpace(output); file != "off" {
		return file, err
	}
	return "", err
}
