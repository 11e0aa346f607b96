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

// linkFlag lets the probe reach the runtime's exit hooks.
const linkFlag = "-checklinkname=0"

//go:embed probe/probe.go
var probeSource []byte

// Binary is a program that was built with the probe.
type Binary struct {
	Path string
	// NoRoutes says why it does not log its requests' routes, and what to do. It is "" if it does.
	NoRoutes string
}

// Build compiles the program with the probe, in the scratch directory.
func Build(ctx context.Context, program *target.Program, scratch string) (Binary, error) {
	toolchain, err := program.Toolchain(ctx)
	if err != nil {
		return Binary{}, err
	}
	// Experiments follow the version after a space. A development build has no valid version, and is let through.
	release, _, _ := strings.Cut(toolchain.Version, " ")
	if version.IsValid(release) && version.Compare(release, minToolchain) < 0 {
		return Binary{}, fmt.Errorf("tracing a program without editing it needs %s or later, and this one builds with %s. "+
			"Set GOTOOLCHAIN to a newer release, or record a trace with runtime/trace or `go test -trace` and name that file",
			minToolchain, release)
	}
	if toolchain.ModuleCache == "" {
		return Binary{}, errors.New("the go command has no module cache, and without one it allows no overlay to add " +
			"the tracing. Set HOME, or both GOMODCACHE and GOCACHE")
	}
	if isInside(program.Dir, toolchain.ModuleCache) {
		return Binary{}, fmt.Errorf("%s is in the module cache, where the go command allows no overlay. "+
			"Clone the module, and name the package in the clone", program.Dir)
	}
	probe := bytes.Replace(probeSource, []byte("\npackage probe"), []byte("\npackage main"), 1)
	probed := program.WithOverlay(target.Overlay{filepath.Join(program.Dir, summary.ProbeFile): probe})
	overlay, noRoutes := routes(program, toolchain)
	path, err := probed.WithOverlay(overlay).Build(ctx, scratch, linkFlag)
	// Names are not worth failing for, as with a release of grpc-go that is too old.
	if err != nil && strings.Contains(err.Error(), routesFile) {
		noRoutes = "the code that logs routes does not compile with this program's libraries. Upgrade them"
		path, err = probed.Build(ctx, scratch, linkFlag)
	}
	return Binary{Path: path, NoRoutes: noRoutes}, err
}
