package gitrev

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// runner returns a function that runs git with an identity and none of the user's configuration.
func runner(t *testing.T) func(dir string, args ...string) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	identity := []string{
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
	return func(dir string, args ...string) {
		t.Helper()
		if _, err := git(t.Context(), dir, identity, args...); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAPartialCloneFetchesOnce(t *testing.T) {
	run := runner(t)
	t.Setenv("GIT_NO_LAZY_FETCH", "0")
	origin, clone := t.TempDir(), t.TempDir()
	run(origin, "init")
	run(origin, "config", "uploadpack.allowFilter", "true")
	run(origin, "config", "uploadpack.allowAnySHA1InWant", "true")
	for _, version := range []string{"old ", "new "} {
		for _, name := range []string{"a", "b", "c", "d"} {
			if err := os.WriteFile(filepath.Join(origin, name), []byte(version+name), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		run(origin, "add", ".")
		run(origin, "commit", "-m", version)
	}
	run(clone, "clone", "--no-local", "--filter=blob:none", origin, ".")
	fetches := func() int {
		packs, _ := filepath.Glob(filepath.Join(clone, ".git", "objects", "pack", "*.promisor"))
		return len(packs)
	}

	before := fetches()
	copied, err := Copy(t.Context(), "HEAD~1", clone, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	if got := fetches() - before; got != 1 {
		t.Errorf("it fetched %d times, want once", got)
	}
	for dir, want := range map[string]string{copied: "old d", clone: "new d"} {
		if got, err := os.ReadFile(filepath.Join(dir, "d")); string(got) != want {
			t.Errorf("%s holds %q, %v; want %q", dir, got, err, want)
		}
	}
}

func TestARevisionIsNeverAnOption(t *testing.T) {
	dir := t.TempDir()
	runner(t)(dir, "init")
	if _, err := Copy(t.Context(), "--all", dir, t.TempDir()); err == nil || !strings.Contains(err.Error(), "dash") {
		t.Errorf("got %v", err)
	}
}

func TestCopyHoldsTheRevisionOfASubmodule(t *testing.T) {
	run := runner(t)
	outer := t.TempDir()
	inner := filepath.Join(outer, "third party")
	run(outer, "init")
	run(outer, "init", inner)
	for _, version := range []string{"first", "second"} {
		for _, dir := range []string{inner, outer} {
			if err := os.WriteFile(filepath.Join(dir, "version"), []byte(version), 0o600); err != nil {
				t.Fatal(err)
			}
			run(dir, "add", ".")
			run(dir, "commit", "-m", version)
		}
	}

	copied, err := Copy(t.Context(), "HEAD~1", outer, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for dir, want := range map[string]string{copied: "first", filepath.Join(copied,
		"third party"): "first", outer: "second", inner: "second"} {
		if got, err := os.ReadFile(filepath.Join(dir, "version")); err != nil || string(got) != want {
			t.Errorf("%s holds %q, %v; want %q", dir, got, err, want)
		}
	}
}
