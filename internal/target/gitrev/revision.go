// Package gitrev copies a git revision out of a repository, and writes nothing to the repository.
package gitrev

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/sys/proc"
)

// Copy writes the files of ref under scratch, and returns the path there that matches path, which is absolute.
func Copy(ctx context.Context, ref, path, scratch string) (string, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	dir, file := path, ""
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		dir, file = filepath.Split(path)
	}
	root, err := git(ctx, dir, nil, "rev-parse", "--show-toplevel")
	if errors.Is(err, exec.ErrNotFound) {
		return "", errors.New("--base needs git, which is not on the PATH. Install it, or check out the old version yourself and name both")
	}
	if err != nil {
		return "", fmt.Errorf("--base needs the target to be in a git repository: %w", err)
	}
	prefix, err := git(ctx, dir, nil, "rev-parse", "--show-prefix")
	if err != nil {
		return "", err
	}
	tree, err := git(ctx, dir, nil, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{tree}")
	if err != nil {
		return "", fmt.Errorf("git knows no revision %q in %s. In a shallow clone, fetch it first", ref, root)
	}
	copied := filepath.Join(scratch, "source", filepath.Base(root))
	if err := checkOut(ctx, root, tree, copied, filepath.Join(scratch, "index")); err != nil {
		return "", err
	}
	match := filepath.Join(copied, prefix, file)
	if _, err := os.Stat(match); err != nil {
		return "", fmt.Errorf("%s does not exist in %s, so there is nothing to compare it with", filepath.Join(prefix, file), ref)
	}
	root = filepath.Clean(root)
	return match, errors.Join(anchorPaths(root, copied), mirrorWorkspace(ctx, dir, root, copied))
}

// checkOut goes through an index of its own. A worktree would be recorded in the
// repository, and an archive would leave out the files marked export-ignore.
func checkOut(ctx context.Context, root, tree, to, index string) error {
	env := []string{"GIT_INDEX_FILE=" + index}
	if _, err := git(ctx, root, env, "read-tree", tree); err != nil {
		return err
	}
	if _, err := git(ctx, root, env, "checkout-index", "--all", "--prefix="+to+"/"); err != nil {
		return err
	}
	entries, err := git(ctx, root, env, "ls-files", "--stage", "-z")
	if err != nil {
		return err
	}
	for entry := range strings.SplitSeq(entries, "\x00") {
		entry, isSubmodule := strings.CutPrefix(entry, "160000 ")
		commit, _, _ := strings.Cut(entry, " ")
		_, path, _ := strings.Cut(entry, "\t")
		if !isSubmodule {
			continue
		}
		// One that the user has not checked out is not part of their own build either.
		if _, err := os.Stat(filepath.Join(root, path, ".git")); err == nil {
			if err := checkOut(ctx, filepath.Join(root, path), commit, filepath.Join(to, path), index); err != nil {
				return fmt.Errorf("submodule %s: %w", path, err)
			}
		}
	}
	return nil
}

// plainGit turns off what would write beside the repository's own index, run its hooks, or leave files out.
var plainGit = []string{
	"-c", "core.splitIndex=false", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull,
	"-c", "core.sparseCheckout=false", "-c", "submodule.recurse=false",
}

// hookVariables are set for a git hook. They would tie every command to one repository, and take its directory for the root.
var hookVariables = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"}

func git(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	output, err := proc.Ask(ctx, proc.Command{Path: "git", Args: slices.Concat(plainGit, args), Dir: dir, Env: env, Unset: hookVariables}, args[0])
	return strings.TrimRight(output, "\r\n"), err
}
