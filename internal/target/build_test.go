package target

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// module writes a module whose program prints a word from another package, and returns its directory.
func module(t *testing.T) string {
	t.Helper()
	t.Setenv("GOWORK", "off")
	dir := t.TempDir()
	for name, content := range map[string]string{
		"go.mod":       "module app\n\ngo 1.23\n",
		"word/word.go": "package word\n\nconst Word = \"disk\"\n",
		"cmd/main.go":  "package main\n\nfunc main() { say() }\n",
		"cmd/say.go":   "package main\n\nimport \"app/word\"\n\nfunc say() { print(word.Word) }\n",
		"cmd/other.go": "package main\n\nfunc init() { print(\"other \") }\n",
		"word/word_test.go": "package word\n\nimport \"testing\"\n\n" +
			"func TestWord(t *testing.T) { println(Word, testing.Short()) }\n",
	} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func output(t *testing.T, path string, args ...string) string {
	t.Helper()
	printed, err := exec.Command(path, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, printed)
	}
	return string(printed)
}

func TestOverlayReplacesAndAddsFiles(t *testing.T) {
	dir := module(t)
	if link := filepath.Join(t.TempDir(), "link"); os.Symlink(dir, link) == nil {
		dir = link
	}
	t.Setenv("GOFLAGS", "-cover -covermode=atomic -short")
	edits := Overlay{
		filepath.Join(dir, "word", "word.go"): []byte("package word\n\nconst Word = \"edited\"\n"),
		filepath.Join(dir, "cmd", "added.go"): []byte("package main\n\nfunc init() { print(\"added \") }\n"),
	}
	for want, files := range map[string][]string{
		"added other edited": {filepath.Join(dir, "cmd", "main.go")},
		"added edited":       {filepath.Join(dir, "cmd", "main.go"), filepath.Join(dir, "cmd", "say.go")},
	} {
		program, err := ResolveFiles(t.Context(), files, "")
		if err != nil {
			t.Fatal(err)
		}
		binary, err := program.WithOverlay(edits).Build(t.Context(), t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		if got := output(t, binary); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}

	tests, err := ResolveTests(t.Context(), filepath.Join(dir, "word"), "")
	if err != nil {
		t.Fatal(err)
	}
	command, err := tests.WithOverlay(edits).Command(t.Context(), t.TempDir(), Selection{Test: "Word"})
	if err != nil {
		t.Fatal(err)
	}
	if got := output(t, command.Path, command.Args...); !strings.HasPrefix(got, "edited true\n") {
		t.Errorf("the test printed %q", got)
	}
}

func TestFilesOfTwoDirectoriesAreRefused(t *testing.T) {
	dir := module(t)
	_, err := ResolveFiles(t.Context(), []string{filepath.Join(dir, "cmd", "main.go"), filepath.Join(dir, "word", "word.go")}, "")
	if err == nil || !strings.Contains(err.Error(), "different directories") {
		t.Errorf("got %v", err)
	}
}

func TestTestFlags(t *testing.T) {
	got := testFlags(`-mod=mod --short -test.count=3 '-skip=A B' -run=X -trace=out -vet=off`)
	if want := []string{"-test.short", "-test.count=3", "-test.skip=A B"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
