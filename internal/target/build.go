package target

import (
	"context"
	"encoding/json"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Toolchain is the go command's settings in a package's module.
type Toolchain struct {
	Version     string `json:"GOVERSION"`
	Flags       string `json:"GOFLAGS"`
	ModuleCache string `json:"GOMODCACHE"`
	Root        string `json:"GOROOT"`
}

// Toolchain asks the go command for its settings, since a module can select a toolchain of its own.
func (g goCommand) Toolchain(ctx context.Context) (Toolchain, error) {
	var toolchain Toolchain
	output, err := g.run(ctx, nil, "env", "-json", "GOVERSION", "GOFLAGS", "GOMODCACHE", "GOROOT")
	if err != nil {
		return toolchain, err
	}
	return toolchain, json.Unmarshal([]byte(output), &toolchain)
}

// WithOverlay returns the program as it is with these files in place of, or beside, those on disk.
func (p *Program) WithOverlay(files Overlay) *Program {
	edited := *p
	edited.overlay = p.overlay.With(files)
	return &edited
}

// Build compiles the program, and returns the binary, which is inside scratch.
func (p *Program) Build(ctx context.Context, scratch string, linkFlags ...string) (string, error) {
	toolchain, err := p.Toolchain(ctx)
	if err != nil {
		return "", err
	}
	args := []string{"build"}
	if ours := strings.Join(linkFlags, " "); ours != "" {
		args = append(args, "-ldflags="+ours)
		// The last -ldflags that matches a package replaces the others, so the user's are repeated with ours.
		for _, theirs := range flagValues(toolchain.Flags, "ldflags") {
			args = append(args, "-ldflags="+theirs+" "+ours)
		}
	}
	return p.compile(ctx, toolchain, scratch, p.Name, args, p.sources()...)
}

// sources names the package to the go command. A list of files must include those that the overlay adds.
func (p *Program) sources() []string {
	sources := slices.Clone(p.patterns)
	if !p.byFiles {
		return sources
	}
	for _, name := range slices.Sorted(maps.Keys(p.overlay)) {
		path := p.respell(name)
		if filepath.Dir(path) == p.Dir && filepath.Ext(path) == ".go" && !exists(path) {
			sources = slices.Insert(sources, 0, path)
		}
	}
	return sources
}

// compile runs a command that builds sources, and returns the binary, which is inside scratch.
func (g goCommand) compile(
	ctx context.Context, toolchain Toolchain, scratch, name string, command []string, sources ...string,
) (string, error) {
	binary := filepath.Join(scratch, "bin", name)
	if runtime.GOOS == "windows" {
		binary += ".exe"
	}
	flags := []string{
		"-o", binary,
		"-buildvcs=false", // stamping runs `git status`, which writes to the user's repository, and fails in another's
		"-cover=false",    // the cover tool reads files past the overlay, and its counters distort what is measured
	}
	if len(g.overlay) > 0 {
		overlay, err := g.writeOverlay(toolchain, scratch)
		if err != nil {
			return "", err
		}
		flags = append(flags, "-overlay", overlay)
	}
	_, err := g.run(ctx, TempEnv(scratch), slices.Concat(command, flags, g.tagFlags(), sources)...)
	return binary, err
}
