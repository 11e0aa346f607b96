package source

import (
	"os"
	"path/filepath"
)

// Repository returns the git work tree that encloses dir, or dir if there is none.
func Repository(dir string) string {
	for at, last := dir, ""; at != last; at, last = filepath.Dir(at), at {
		if _, err := os.Stat(filepath.Join(at, ".git")); err == nil {
			return at
		}
	}
	return dir
}
