// Package capture gets a recording without changing the user's source: from a program built
// with a probe, from tests, from a binary's scheduler log, or from a server's pprof handlers.
package capture

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"go/version"
	"path/filepath"
	"strings"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/target"
)

// minToolchain is the first with the exit hooks that the probe uses.
const minToolchain = "go1.23"

//go:embed probe/probe.go
var probeSource []byte

// Build compiles the program with the probe, in the scratch directory, and returns the binary.
func Build(ctx context.Context, program *target.Program, scratch string) (string, error) {
	toolchain, err := program.Toolchain(ctx)
	if err != nil {
		return "", err
	}
	// Experiments follow the version after a space. A development build has no valid version, and is let through.
	release, _, _ := strings.Cut(toolchain.Version, " ")
	if version.IsValid(release) && version.Compare(release, minToolchain) < 0 {
		return "", fmt.Errorf("tracing a program without editing it needs %s or later, and this one builds with %s. "+
			"Set GOTOOLCHAIN to a newer release, or record a trace with runtime/trace or `go test -trace` and name that file",
			minToolchain, release)
	}
	if toolchain.ModuleCache == "" {
		return "", errors.New("the go command has no module cache, and without one it allows no overlay to add the tracing. " +
			"Set HOME, or both GOMODCACHE and GOCACHE")
	}
	if inside, err := filepath.Rel(toolchain.ModuleCache, program.Dir); err == nil && filepath.IsLocal(inside) {
		return "", fmt.Errorf("%s is in the module cache, where the go command allows no overlay. "+
			"Clone the module, and name the package in the clone", program.Dir)
	}
	probe := bytes.Replace(probeSource, []byte("\npackage probe"), []byte("\npackage main"), 1)
	probed := program.WithOverlay(target.Overlay{filepath.Join(program.Dir, summary.ProbeFile): probe})
	return probed.Build(ctx, scratch, "-checklinkname=0")
}
