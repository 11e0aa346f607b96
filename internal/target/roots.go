package target

import (
	"os"
	"path/filepath"
)

// ModuleRoot returns the directory of the module that encloses dir, or dir if there is none.
func ModuleRoot(dir string) string { return enclosing(dir, "go.mod") }

// RepositoryRoot returns the git work tree that encloses dir, or dir if there is none.
func RepositoryRoot(dir string) string { return enclosing(dir, ".git") }

// enclosing returns the nearest directory, from dir upwards, that has an entry of that name.
func enclosing(dir, name string) string {
	for at, last := dir, ""; at != last; at, last = filepath.Dir(at), at {
		if _, err := os.Stat(filepath.Join(at, name)); err == nil {
			return at
		}
	}
	return dir
}
