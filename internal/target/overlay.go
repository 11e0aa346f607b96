package target

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
)

// Overlay is the content of files to build with, by absolute path. Each replaces the file on disk, or is added if
// there is none. Nothing is written to the user's tree. The go command allows no overlay in the module cache.
type Overlay map[string][]byte

// With returns a new overlay that has the files of both.
func (o Overlay) With(more Overlay) Overlay {
	merged := Overlay{}
	maps.Copy(merged, o)
	maps.Copy(merged, more)
	return merged
}

// overlayFile is what the go command's -overlay flag reads.
type overlayFile struct{ Replace map[string]string }

// writeOverlay returns the file for -overlay, which also has the user's own overlay, since the flag replaces that.
func (g goCommand) writeOverlay(toolchain Toolchain, scratch string) (string, error) {
	merged, err := g.usersOverlay(toolchain)
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(scratch, "overlay")
	if err != nil {
		return "", err
	}
	written := 0
	for name, content := range g.overlay {
		written++
		copied := filepath.Join(dir, fmt.Sprint(written, "_", filepath.Base(name)))
		if err := os.WriteFile(copied, content, 0o600); err != nil {
			return "", err
		}
		merged.Replace[g.respell(name)] = copied
	}
	data, err := json.Marshal(merged)
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "overlay.json")
	return path, os.WriteFile(path, data, 0o600)
}

// usersOverlay reads the -overlay in GOFLAGS, if there is one.
func (g goCommand) usersOverlay(toolchain Toolchain) (overlayFile, error) {
	overlay := overlayFile{Replace: map[string]string{}}
	names := flagValues(toolchain.Flags, "overlay")
	if len(names) == 0 {
		return overlay, nil
	}
	name := names[len(names)-1]
	if !filepath.IsAbs(name) {
		name = filepath.Join(g.workDir, name)
	}
	var theirs overlayFile
	data, err := os.ReadFile(name)
	if err == nil {
		err = json.Unmarshal(data, &theirs)
	}
	if err != nil {
		return overlay, fmt.Errorf("can't read the -overlay in GOFLAGS, %s: %w", name, err)
	}
	maps.Copy(overlay.Replace, theirs.Replace)
	return overlay, nil
}

// respell returns a file's path through the same symbolic links as the package's, because the go command ignores
// an overlay under any other spelling.
func (g goCommand) respell(name string) string {
	if filepath.Dir(name) == g.packageDir {
		return name
	}
	fileDir, err := realPath(filepath.Dir(name))
	if err != nil {
		return name
	}
	// The nearest ancestor of the package that holds the file.
	for at, last := g.packageDir, ""; at != last; at, last = filepath.Dir(at), at {
		resolved, _ := realPath(at)
		if below, err := filepath.Rel(resolved, fileDir); err == nil && filepath.IsLocal(below) {
			return filepath.Join(at, below, filepath.Base(name))
		}
	}
	return name
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}
