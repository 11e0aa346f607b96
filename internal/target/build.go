package target

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Toolchain is the go command's settings in the program's module.
type Toolchain struct {
	Version     string `json:"GOVERSION"`
	Flags       string `json:"GOFLAGS"`
	ModuleCache string `json:"GOMODCACHE"`
}

// Addition is a file to compile into a program without writing to its directory.
type Addition struct {
	Name     string
	Source   []byte
	LinkFlag string
}

// Toolchain asks the go command, since a module can select a toolchain of its own.
func (p *Program) Toolchain(ctx context.Context) (Toolchain, error) {
	var toolchain Toolchain
	output, err := p.run(ctx, nil, "env", "-json", "GOVERSION", "GOFLAGS", "GOMODCACHE")
	if err != nil {
		return toolchain, err
	}
	return toolchain, json.Unmarshal([]byte(output), &toolchain)
}

// Build compiles the program with one more file, and returns the binary, which is inside scratch.
func (p *Program) Build(ctx context.Context, toolchain Toolchain, scratch string, extra Addition) (string, error) {
	overlay, err := p.writeOverlay(toolchain, scratch, extra)
	if err != nil {
		return "", err
	}
	args := []string{"build", "-overlay", overlay, "-ldflags=" + extra.LinkFlag}
	// The last -ldflags that matches a package replaces the others, so the user's are repeated with ours.
	for _, value := range flagValues(toolchain.Flags, "ldflags") {
		args = append(args, "-ldflags="+value+" "+extra.LinkFlag)
	}
	if p.alone {
		return p.compile(ctx, scratch, p.Name, args, filepath.Join(p.Dir, extra.Name), p.pattern)
	}
	return p.compile(ctx, scratch, p.Name, args, p.pattern)
}

// BuildPlain compiles the program as it is, and returns the binary, which is inside scratch.
func (p *Program) BuildPlain(ctx context.Context, scratch string) (string, error) {
	return p.compile(ctx, scratch, p.Name, []string{"build"}, p.pattern)
}

func (p *Program) writeOverlay(toolchain Toolchain, scratch string, extra Addition) (string, error) {
	overlay := struct{ Replace map[string]string }{map[string]string{}}
	if theirs := flagValues(toolchain.Flags, "overlay"); len(theirs) > 0 {
		name := theirs[len(theirs)-1]
		if !filepath.IsAbs(name) {
			name = filepath.Join(p.workDir, name)
		}
		data, err := os.ReadFile(name)
		if err == nil {
			err = json.Unmarshal(data, &overlay)
		}
		if err != nil || overlay.Replace == nil {
			return "", fmt.Errorf("can't read the -overlay in GOFLAGS, %s: %w", name, err)
		}
	}
	source, path := filepath.Join(scratch, extra.Name), filepath.Join(scratch, "overlay.json")
	overlay.Replace[filepath.Join(p.Dir, extra.Name)] = source
	data, err := json.Marshal(overlay)
	return path, errors.Join(err, os.WriteFile(source, extra.Source, 0o600), os.WriteFile(path, data, 0o600))
}

// goflagsWord splits GOFLAGS as the go command does: quotes count only around a whole word, and nothing is escaped.
var goflagsWord = regexp.MustCompile(`'([^']*)'|"([^"]*)"|(\S+)`)

func flagValues(goflags, name string) (values []string) {
	for _, word := range goflagsWord.FindAllStringSubmatch(goflags, -1) {
		if value, ok := strings.CutPrefix(strings.TrimLeft(word[1]+word[2]+word[3], "-"), name+"="); ok {
			values = append(values, value)
		}
	}
	return values
}
