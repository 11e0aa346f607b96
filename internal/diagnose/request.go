package diagnose

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/schedscope/schedscope/internal/diagnose/capture"
	"github.com/schedscope/schedscope/internal/sys/proc"
	"github.com/schedscope/schedscope/internal/target"
	"github.com/schedscope/schedscope/internal/target/detect"
)

// Request is the operands and flags that say what to record, in any mix that the user typed.
type Request struct {
	Targets []string
	Line    string // --cmd
	Tests   target.Selection
	Tags    string
	Headers []string
	Save    string
	Run     capture.RunOptions
}

// Inputs resolves the targets. It is the one place that refuses a flag which does not go with its target.
// There are several inputs only if all of them are Files.
func (r Request) Inputs(ctx context.Context) ([]Input, error) {
	switch {
	case len(r.Targets) == 0 && r.Line == "":
		return nil, errors.New("diagnose needs a target, as in `schedscope diagnose ./cmd/server` or `schedscope " +
			"diagnose run.trace`")
	case r.Line != "" && (len(r.Targets) > 0 || r.Tests.Any() || len(r.Headers) > 0):
		return nil, errors.New("--cmd takes the place of a target, and goes with none of --test, --bench and --header. " +
			"Put the whole command in its quotes")
	case r.Run.Duration <= 0:
		return nil, errors.New("--duration must be above zero, as in --duration 30s")
	}
	inputs, err := r.resolve(ctx)
	if err != nil {
		return nil, err
	}
	if err := r.checkFlags(inputs[0]); err != nil {
		return nil, err
	}
	return inputs, nil
}

func (r Request) checkFlags(input Input) error {
	startsProgram := len(r.Run.Args) > 0 || r.Run.Load != nil
	file, isFile := input.(File)
	_, isServer := input.(Server)
	switch {
	case len(r.Headers) > 0 && !isServer:
		return errors.New("--header is for a server's URL. Leave it out")
	case isServer && startsProgram:
		return errors.New("--load and arguments after -- are for a program that schedscope starts. " +
			"Run the load yourself while the server is traced")
	case isFile && (startsProgram || r.Save != ""):
		return fmt.Errorf("--save, --load and arguments after -- are for a program, and %s is a recording. Leave them out",
			file.Path)
	}
	return nil
}

func (r Request) resolve(ctx context.Context) ([]Input, error) {
	if len(r.Targets) > 1 && !target.AreGoFiles(r.Targets) {
		return r.files()
	}
	input, err := r.single(ctx)
	return []Input{input}, err
}

func (r Request) files() (inputs []Input, err error) {
	for i, name := range r.Targets {
		info, err := os.Stat(name)
		isSaved := err == nil && !info.IsDir() && filepath.Ext(name) != ".go" && !detect.IsExecutable(name)
		if !isSaved && name != target.Stdin || r.Tests.Any() {
			// The target is not quoted, since it may be a URL with a password.
			return nil, fmt.Errorf("only saved recordings can be diagnosed together, and target %d is none. "+
				"A program's own arguments go after --", i+1)
		}
		inputs = append(inputs, File{Path: name, Stdin: r.Run.Stdin})
	}
	return inputs, nil
}

func (r Request) single(ctx context.Context) (Input, error) {
	if r.Line != "" {
		command, err := proc.Split(r.Line)
		if err != nil {
			return nil, fmt.Errorf("--cmd: %w", err)
		}
		// The report is named after the program alone, since a command line can hold secrets.
		return Command{Name: filepath.Base(command.Path), Command: command, Run: r.Run}, nil
	}
	name := r.Targets[0]
	if r.Tests.Any() {
		tests, err := target.ResolveTests(ctx, name, r.Tags)
		return Tests{Name: name, Tests: tests, Selection: r.Tests, Run: r.Run}, err
	}
	if len(r.Targets) > 1 {
		program, err := target.ResolveFiles(ctx, r.Targets, r.Tags)
		return Program{Name: name, Program: program, Run: r.Run}, err
	}
	named, err := target.Resolve(ctx, name, r.Tags)
	switch {
	case err != nil:
		return nil, err
	case named.URL != "":
		server, err := capture.NewServer(named.URL, r.Headers)
		return Server{Server: server, Duration: r.Run.Duration}, err
	case named.Program != nil:
		return Program{Name: name, Program: named.Program, Run: r.Run}, nil
	case detect.IsExecutable(named.File):
		path, err := filepath.Abs(named.File)
		return Command{Name: name, Command: proc.Command{Path: path}, Run: r.Run}, err
	}
	return File{Path: named.File, Stdin: r.Run.Stdin}, nil
}
