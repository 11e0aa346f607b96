package vetdriver

import (
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis/unitchecker"

	passes "github.com/schedscope/schedscope/vet"
)

// CalledByGoVet reports whether args are those that `go vet -vettool` gives its
// tool: one of two questions, or flags and then a package's configuration file.
func CalledByGoVet(args []string) bool {
	if slices.Equal(args, []string{"-V=full"}) || slices.Equal(args, []string{"-flags"}) {
		return true
	}
	return len(args) > 0 && filepath.Base(args[len(args)-1]) == "vet.cfg" &&
		(len(args) == 1 || strings.HasPrefix(args[0], "-"))
}

// ServeGoVet answers go vet, and exits.
func ServeGoVet() { unitchecker.Main(passes.Analyzers()...) }
