package gitrev

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/mod/modfile"

	"github.com/schedscope/schedscope/internal/target"
)

// anchorPaths rewrites the copy's go.mod and go.work files, so that a relative path
// out of the repository, as in `replace lib => ../lib`, leads where it does from root.
func anchorPaths(root, copied string) error {
	return fs.WalkDir(os.DirFS(copied), ".", func(name string, entry fs.DirEntry, err error) error {
		file, dir := filepath.Join(copied, name), filepath.Dir(name)
		switch {
		case err != nil:
			return err
		case entry.IsDir() && exists(filepath.Join(file, "vendor", "modules.txt")):
			return fs.SkipDir // its build follows no replacement, and insists that each reads as in that list
		case !entry.Type().IsRegular(), entry.Name() != "go.mod" && entry.Name() != "go.work":
			return nil
		}
		return rewritePaths(file, file, func(path string) string {
			if filepath.IsAbs(path) || filepath.IsLocal(filepath.Join(dir, path)) {
				return path
			}
			return filepath.Join(root, dir, path)
		})
	})
}

// mirrorWorkspace gives the copy the workspace that dir is built in, if git does not track that.
// Without it the two sides would differ in their dependencies too, and the verdict be on those.
func mirrorWorkspace(ctx context.Context, dir, root, copied string) error {
	name, err := target.Workspace(ctx, dir)
	if name == "" {
		return err
	}
	if os.Getenv("GOWORK") == name {
		return errors.New("--base builds a copy of the repository, which the workspace that GOWORK names " +
			"does not hold. Unset it, so that go finds go.work by itself, or set it to off")
	}
	// Inside the repository a path leads to the copy, if the revision has it.
	mirror := func(path string) string {
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(name), path)
		}
		resolved, _ := filepath.EvalSymlinks(path)
		if inside, err := filepath.Rel(root, resolved); err == nil && filepath.IsLocal(inside) &&
			exists(filepath.Join(copied, inside)) {
			return filepath.Join(copied, inside)
		}
		return path
	}
	if mirror(name) != name {
		return nil
	}
	sums, _ := os.ReadFile(name + ".sum") // most workspaces have none
	above := filepath.Join(filepath.Dir(copied), "go.work")
	return errors.Join(os.WriteFile(above+".sum", sums, 0o600), rewritePaths(name, above, func(path string) string {
		if path = mirror(path); exists(filepath.Join(path, "go.mod")) {
			return path
		}
		return "" // it was no module yet
	}))
}

// rewritePaths copies a go.mod or go.work file, with other directories in its use and replace lines.
// A line whose directory is rewritten to "" is dropped.
func rewritePaths(from, to string, rewrite func(path string) string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	var file *modfile.WorkFile
	if module, err := modfile.Parse(from, data, nil); err == nil {
		file = &modfile.WorkFile{Syntax: module.Syntax, Replace: module.Replace}
	} else if file, err = modfile.ParseWork(from, data, nil); err != nil {
		return os.WriteFile(to, data, 0o600) // the go command will say what is wrong, if it ever reads this one
	}
	// AddReplace would merge the lines for several versions of a module, and SetUse repeat those that stay.
	set := func(line *modfile.Line, path string) {
		if path = rewrite(path); path == "" {
			line.Token = nil
		} else {
			line.Token[len(line.Token)-1] = modfile.AutoQuote(path)
		}
	}
	for _, use := range file.Use {
		set(use.Syntax, use.Path)
	}
	for _, replace := range file.Replace {
		if modfile.IsDirectoryPath(replace.New.Path) {
			set(replace.Syntax, replace.New.Path)
		}
	}
	file.Syntax.Cleanup()
	return os.WriteFile(to, modfile.Format(file.Syntax), 0o600)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
