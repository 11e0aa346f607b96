package revision

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/mod/modfile"

	"github.com/schedscope/schedscope/internal/target"
)

// mirrorWorkspace gives the copy the workspace that dir is built in, if git does not track that.
// Without it the two sides would differ in their dependencies too, and the verdict be on those.
func mirrorWorkspace(ctx context.Context, dir, root, copied string) error {
	name, err := target.Workspace(ctx, dir)
	if name == "" {
		return err
	}
	if os.Getenv("GOWORK") == name {
		return errors.New("--base builds a copy of the repository, which the workspace that GOWORK names does not hold. Unset it, so that go finds go.work by itself, or set it to off")
	}
	// Inside the repository a path leads to the copy, if the revision has it.
	mirror := func(path string) string {
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(name), path)
		}
		resolved, _ := filepath.EvalSymlinks(path)
		if inside, err := filepath.Rel(root, resolved); err == nil && filepath.IsLocal(inside) && exists(filepath.Join(copied, inside)) {
			return filepath.Join(copied, inside)
		}
		return path
	}
	if mirror(name) != name {
		return nil
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	work, err := modfile.ParseWork(name, data, nil)
	if err != nil {
		return fmt.Errorf("can't read the workspace: %w", err)
	}
	var modules []*modfile.Use
	for _, use := range work.Use {
		if path := mirror(use.Path); exists(filepath.Join(path, "go.mod")) {
			modules = append(modules, &modfile.Use{Path: path})
		}
	}
	for _, replace := range work.Replace {
		if modfile.IsDirectoryPath(replace.New.Path) {
			err = errors.Join(err, work.AddReplace(replace.Old.Path, replace.Old.Version, mirror(replace.New.Path), ""))
		}
	}
	work.SetUse(modules)
	work.Cleanup()
	sums, _ := os.ReadFile(name + ".sum") // most workspaces have none
	above := filepath.Join(filepath.Dir(copied), "go.work")
	return errors.Join(err, os.WriteFile(above, modfile.Format(work.Syntax), 0o600), os.WriteFile(above+".sum", sums, 0o600))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
