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

func write(t *testing.T, name, content string) {
	t.Helper()
	if err := errors.Join(Check(name), Write(name, strings.NewReader(content), Shared)); err != nil {
		t.Fatal(err)
	}
}

func TestFailedWriteKeepsTheOldFile(t *testing.T) {
	dir := t.TempDir()
	name := filepath.Join(dir, "report")
	write(t, name, "old")
	if Write(name, io.MultiReader(strings.NewReader("half"), iotest.ErrReader(errors.New("disk full"))), Shared) == nil {
		t.Fatal("no error")
	}
	content, _ := os.ReadFile(name)
	files, _ := os.ReadDir(dir)
	if string(content) != "old" || len(files) != 1 {
		t.Errorf("left %q in %d files", content, len(files))
	}
}

func TestCheckNamesTheFileAndNotItsDraft(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{dir, filepath.Join(dir, "missing", "x")} {
		if err := Check(name); err == nil || !strings.Contains(err.Error(), "can't write "+name+": ") ||
			strings.Contains(err.Error(), ".schedscope") {
			t.Errorf("Check(%s) = %v", name, err)
		}
	}
}
