// Package gitrev copies a git revision out of a repository. It writes nothing to the repository,
// except that a partial clone keeps the objects that it has to fetch.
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
		return "", errors.New("--base needs git, which is not on the PATH. Install it, " +
			"or check out the old version yourself and name both")
	}
	if err != nil {
		return "", fmt.Errorf("--base needs the target to be in a git repository: %w", err)
	}
	prefix, err := git(ctx, dir, nil, "rev-parse", "--show-prefix")
	if err != nil {
		return "", err
	}
	if strings.HasPrefix(ref, "-") { // before 2.30, rev-parse has no --end-of-options
		return "", fmt.Errorf("--base %s is no revision, since it starts with a dash. Name a branch, tag or commit", ref)
	}
	tree, err := git(ctx, dir, nil, "rev-parse", "--verify", "--quiet", ref+"^{tree}")
	if err != nil {
		return "", fmt.Errorf("git knows no revision %q in %s. In a shallow clone, fetch it first", ref, root)
	}
	copied := filepath.Join(scratch, "source", filepath.Base(root))
	if err := checkOut(ctx, root, tree, copied, filepath.Join(scratch, "index")); err != nil {
		return "", err
	}
	match := filepath.Join(copied, prefix, file)
	if _, err := os.Stat(match); err != nil {
		return "", fmt.Errorf("%s does not exist in %s, so there is nothing to compare it with",
			filepath.Join(prefix, file), ref)
	}
	root = filepath.Clean(root)
	return match, errors.Join(anchorPaths(root, copied), mirrorWorkspace(ctx, dir, root, copied))
}

// checkOut goes through an index of its own. A worktree would be recorded in the
// repository, and an archive would leave out the files marked export-ignore.
func checkOut(ctx context.Context, root, tree, to, index string) error {
	env := []string{"GIT_INDEX_FILE=" + index}
	// An index left by the enclosing repository would have read-tree delete that one's paths.
	if err := errors.Join(os.RemoveAll(index), os.MkdirAll(to, 0o700)); err != nil {
		return err
	}
	// With -u, a partial clone fetches all missing blobs at once. checkout-index would fetch them one by one.
	if _, err := git(ctx, root, append(env, "GIT_WORK_TREE="+to), "read-tree", "--reset", "-u", tree); err != nil {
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
// fsmonitor is empty, since git before 2.35 takes "false" for the name of a hook.
var plainGit = []string{
	"-c", "core.splitIndex=false", "-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull,
	"-c", "core.sparseCheckout=false", "-c", "submodule.recurse=false", "-c", "gc.auto=0", "-c", "maintenance.auto=false",
}

// hookVariables are set for a git hook. They would tie every command to one repository, and take
// its directory for the root.
var hookVariables = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"}

func git(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	command := proc.Command{Path: "git", Args: slices.Concat(plainGit, args), Dir: dir, Env: env, Unset: hookVariables}
	output, err := proc.Ask(ctx, command, args[0])
	return strings.TrimRight(output, "\r\n"), err
}
