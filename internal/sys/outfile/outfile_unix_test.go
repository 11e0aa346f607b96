//go:build unix

package outfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestModeFollowsTheUmaskOrTheOldFile(t *testing.T) {
	t.Chdir(t.TempDir())
	defer syscall.Umask(syscall.Umask(0o027))
	write(t, "new", "x")
	write(t, "old", "x")
	if err := errors.Join(os.Chmod("old", 0o664), Write("private", strings.NewReader("x"), Private)); err != nil {
		t.Fatal(err)
	}
	write(t, "old", "y")
	for name, want := range map[string]fs.FileMode{"new": 0o640, "old": 0o664, "private": 0o600} {
		if info, err := os.Stat(name); err != nil {
			t.Error(err)
		} else if info.Mode() != want {
			t.Errorf("%s has mode %v, want %v", name, info.Mode(), want)
		}
	}
}

func TestALinkStaysALink(t *testing.T) {
	dir := t.TempDir()
	link := filepath.Join(dir, "link")
	if err := os.Symlink("report", link); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"through a link to nothing", "through a link to a file"} {
		write(t, link, want)
		if got, err := os.ReadFile(filepath.Join(dir, "report")); string(got) != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

func TestAPipeIsOpenedOnce(t *testing.T) {
	name := filepath.Join(t.TempDir(), "fifo")
	if err := errors.Join(syscall.Mkfifo(name, 0o600), Check(name)); err != nil {
		t.Fatal(err)
	}
	written := make(chan error)
	go func() { written <- Write(name, strings.NewReader("page"), Shared) }()
	got, err := os.ReadFile(name)
	if err := errors.Join(err, <-written); err != nil || string(got) != "page" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAnOpenFileKeepsWhatItHolds(t *testing.T) {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	fmt.Fprint(log, "earlier ")
	write(t, fmt.Sprint("/dev/fd/", log.Fd()), "page")
	got, err := os.ReadFile(log.Name())
	if err := errors.Join(err, log.Close()); err != nil || string(got) != "earlier page" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAReadOnlyFileIsRefused(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root may write any file")
	}
	name := filepath.Join(t.TempDir(), "kept")
	if err := os.WriteFile(name, nil, 0o400); err != nil {
		t.Fatal(err)
	}
	if err := Check(name); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("got %v", err)
	}
}
