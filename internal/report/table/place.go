package table

import (
	"cmp"
	"fmt"
	"path"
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
