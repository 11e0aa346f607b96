package gitrev

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestCopyHoldsTheRevisionOfASubmodule(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	outer := t.TempDir()
	inner := filepath.Join(outer, "third party")
	run := func(dir string, args ...string) {
		t.Helper()
		identity := []string{"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com", "GIT_CONFIG_GLOBAL=" + os.DevNull}
		if _, err := git(t.Context(), dir, identity, args...); err != nil {
			t.Fatal(err)
		}
	}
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
	for dir, want := range map[string]string{copied: "first", filepath.Join(copied, "third party"): "first", outer: "second", inner: "second"} {
		if got, err := os.ReadFile(filepath.Join(dir, "version")); err != nil || string(got) != want {
			t.Errorf("%s holds %q, %v; want %q", dir, got, err, want)
		}
	}
}
