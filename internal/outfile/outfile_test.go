package outfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
)

func TestFailedWriteKeepsTheOldFile(t *testing.T) {
	dir := t.TempDir()
	name := filepath.Join(dir, "report")
	if err := Write(name, strings.NewReader("old")); err != nil {
		t.Fatal(err)
	}
	if Write(name, io.MultiReader(strings.NewReader("half"), iotest.ErrReader(errors.New("disk full")))) == nil {
		t.Fatal("no error")
	}
	content, _ := os.ReadFile(name)
	files, _ := os.ReadDir(dir)
	if string(content) != "old" || len(files) != 1 {
		t.Errorf("left %q in %d files", content, len(files))
	}
}

func TestCheckNamesTheCause(t *testing.T) {
	dir := t.TempDir()
	for name, want := range map[string]string{dir: "not a plain file", filepath.Join(dir, "missing", "x"): "can write to"} {
		if err := Check(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Check(%s) = %v", name, err)
		}
	}
}
