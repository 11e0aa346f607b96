package vetdriver

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	faulty = `package a

import "runtime"
import "time"

func f(c chan int) {
	for {
		select {
		case <-c:
			return
		default:
			runtime.Gosched()
		}
	}
}

func g(c chan int) {
	for {
		select {
		case <-c:
		case /* é */ <-time.After(time.Second):
		}
	}
}
`
	repaired = `package a

import "time"

func f(c chan int) {
	for {
		select {
		case <-c:
			return
		}
	}
}

func g(c chan int) {
	timer := time.NewTimer(time.Second)
	for {
		timer.Reset(time.Second)
		select {
		case <-c:
		case /* é */ <-timer.C:
		}
	}
}
`
)

func inModule(t *testing.T, source string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{"go.mod": "module a\n\ngo 1.25\n", "a.go": source} {
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestFixKeepsHowAFileIsSaved(t *testing.T) {
	for name, saved := range map[string]func(string) string{
		"plain":  func(s string) string { return s },
		"CRLF":   func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
		"spaces": func(s string) string { return strings.ReplaceAll(s, "\t", "  ") },
		"alias":  strings.NewReplacer(`"runtime"`, `rt "runtime"`, "runtime.", "rt.", `"time"`, `clock "time"`, "time.", "clock.").Replace,
	} {
		t.Run(name, func(t *testing.T) {
			inModule(t, saved(faulty))
			document, err := Run(t.Context(), Options{Fix: true})
			if err != nil || len(document.Fixed) != 2 || len(document.Findings) != 0 {
				t.Fatalf("got %+v, %v", document, err)
			}
			if got, _ := os.ReadFile("a.go"); string(got) != saved(repaired) {
				t.Errorf("got\n%q\nwant\n%q", got, saved(repaired))
			}
		})
	}
}

func TestColumnsCountCharacters(t *testing.T) {
	inModule(t, faulty)
	document, err := Run(t.Context(), Options{})
	if err != nil {
		t.Fatal(err)
	}
	if r := document.Findings[1].Region; r.Column != 18 || r.EndColumn != 41 {
		t.Errorf("region = %+v", r)
	}
}

func TestFixThatWouldNotCompileChangesNothing(t *testing.T) {
	source := strings.NewReplacer(`"runtime"`, `. "runtime"`, "runtime.", "").Replace(faulty)
	inModule(t, source)
	if _, err := Run(t.Context(), Options{Fix: true}); err == nil || !strings.Contains(err.Error(), "no file was changed") {
		t.Errorf("error = %v", err)
	}
	if got, _ := os.ReadFile("a.go"); string(got) != source {
		t.Errorf("the file is now\n%s", got)
	}
}

func TestFixWritesThroughALink(t *testing.T) {
	inModule(t, faulty)
	target := filepath.Join(t.TempDir(), "shared.go")
	if err := os.Rename("a.go", target); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(target, "a.go"); err != nil {
		t.Skip(err)
	}
	if _, err := Run(t.Context(), Options{Fix: true}); err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(target); string(got) != repaired {
		t.Errorf("the link's target is\n%s", got)
	}
}
