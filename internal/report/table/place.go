package table

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// slashed reads a path from any system, since a trace may come from another.
func slashed(file string) string { return strings.ReplaceAll(file, `\`, "/") }

// Within returns a file's path from root, if it is there.
func Within(root, file string) (string, bool) {
	if root == "" {
		return slashed(file), false
	}
	return strings.CutPrefix(slashed(file), strings.TrimSuffix(slashed(root), "/")+"/")
}

// Position is "db.go:42", or "" for an unknown place.
func Position(at report.Location) string {
	if at.File == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", path.Base(slashed(at.File)), at.Line)
}

// ShortPath is "store/db.go:42", or "" for an unknown place.
func ShortPath(at report.Location) string {
	if at.File == "" {
		return ""
	}
	return path.Join(path.Base(path.Dir(slashed(at.File))), Position(at))
}

// PathFrom is the path from root and the line, or ShortPath for a file that is elsewhere.
func PathFrom(root string, at report.Location) string {
	if file, ok := Within(root, at.File); ok {
		return fmt.Sprintf("%s:%d", file, at.Line)
	}
	return ShortPath(at)
}

// Function is "store.(*DB).Put".
func Function(at report.Location) string { return cmp.Or(units.Function(at.Function), "unknown code") }

// Describe is "db.go:42 (store.(*DB).Put)".
func Describe(at report.Location) string {
	if at.File == "" {
		return Function(at)
	}
	return Position(at) + " (" + Function(at) + ")"
}

// Paths writes places so that they open from one directory.
type Paths struct {
	// Dir is that directory. If it is empty, paths are left whole.
	Dir string
}

// FromWorkingDir returns the Paths that a terminal or an editor can open.
func FromWorkingDir() Paths {
	dir, _ := os.Getwd() // without it, whole paths open too
	return Paths{Dir: dir}
}

// File returns the path from the directory, or the whole path if that is shorter or the file is a library's.
func (paths Paths) File(file string) string {
	if inside, ok := Within(paths.Dir, file); ok {
		return inside
	}
	if relative, err := filepath.Rel(paths.Dir, file); err == nil && len(relative) < len(file) && !inModuleCache(file) {
		return slashed(relative)
	}
	return file
}

// Full is "store/db.go:42", or "" for an unknown place.
func (paths Paths) Full(at report.Location) string {
	if at.File == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", paths.File(at.File), at.Line)
}

// Brief is Full for the user's code, and ShortPath for a library, whose paths are long and which is not edited.
func (paths Paths) Brief(at report.Location) string {
	if inModuleCache(at.File) || inGOROOT(at) {
		return ShortPath(at)
	}
	return paths.Full(at)
}

// Describe is "store/db.go:42 (store.(*DB).Put)".
func (paths Paths) Describe(at report.Location) string {
	if at.File == "" {
		return Function(at)
	}
	return paths.Brief(at) + " (" + Function(at) + ")"
}

func inModuleCache(file string) bool { return strings.Contains(slashed(file), "/pkg/mod/") }

// inGOROOT reports whether the file is under src/ at its import path, and that path has no domain.
func inGOROOT(at report.Location) bool {
	importPath, _, _ := strings.Cut(at.Function, ".")
	return importPath != "main" && strings.HasSuffix(path.Dir(slashed(at.File)), "/src/"+importPath)
}
