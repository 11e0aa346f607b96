package capture

import (
	"os"
	"path/filepath"

	"github.com/schedscope/schedscope/internal/diagnose/request/routelog"
	"github.com/schedscope/schedscope/internal/target"
)

// routesFile is the file that logs routes, in each package that gets one. In a main package it sorts before
// the user's files, so that it is initialised before a server in one of their variables.
const routesFile = "0_schedscope_routes.go"

// HTTPRoutes returns the overlay that has net/http log each request's route, or else a clause that says why not.
func HTTPRoutes(toolchain target.Toolchain) (overlay target.Overlay, whyNot string) {
	if toolchain.ModuleCache == "" || isInside(toolchain.Root, toolchain.ModuleCache) {
		return nil, "the Go toolchain is in the module cache, where the go command allows no overlay. " +
			"Install the release that the module asks for"
	}
	dir := filepath.Join(toolchain.Root, "src", "net", "http")
	server, err := os.ReadFile(filepath.Join(dir, "server.go"))
	if err == nil {
		server, err = routelog.HookServer(server)
	}
	if err != nil {
		return nil, "schedscope does not know the net/http of " + toolchain.Version + ". Upgrade the older of the two"
	}
	return target.Overlay{filepath.Join(dir, "server.go"): server, filepath.Join(dir, routesFile): routelog.HTTPFile}, ""
}

// routes returns the overlay for each kind of server that the program may have.
func routes(program *target.Program, toolchain target.Toolchain) (overlay target.Overlay, whyNot string) {
	if program.DependsOn("net/http") {
		overlay, whyNot = HTTPRoutes(toolchain)
	}
	if program.DependsOn("google.golang.org/grpc") {
		overlay = overlay.With(target.Overlay{filepath.Join(program.Dir, routesFile): routelog.GRPCFile})
	}
	return overlay, whyNot
}

func isInside(path, dir string) bool {
	inside, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(inside)
}
