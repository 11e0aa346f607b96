package patch

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// replacing is the edit of the first old in a source.
func replacing(source *Source, old, text string) Edit {
	at := strings.Index(string(source.Text), old)
	return Edit{Source: source, Start: at, End: at + len(old), Text: text}
}

func TestEditsKeepTheFilesOwnForm(t *testing.T) {
	const (
		before = "package a\n\nimport \"os\"\n\nvar w = os.Stdout\n"
		after  = "package a\n\nimport (\n\t\"bufio\"\n)\n\nvar w = bufio.NewWriter(nil)\n"
	)
	for name, save := range map[string]func(string) string{
		"plain":           func(text string) string { return text },
		"CRLF":            func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"byte order mark": func(text string) string { return "\ufeff" + text },
		"not formatted":   func(text string) string { return text + "var  x=1" },
	} {
		source := &Source{Name: "a.go", Text: []byte(save(before))}
		got, err := New([]Edit{replacing(source, "os.Stdout", "bufio.NewWriter(nil)"), {Source: source, Import: `"bufio"`}})
		if err != nil || string(got["a.go"].New) != save(after) {
			t.Errorf("%s: got %q, %v", name, got["a.go"].New, err)
		}
	}
}

func TestBadEditsAreRefused(t *testing.T) {
	source := &Source{Name: "a.go", Text: []byte("package a\n\nvar n = 100\n")}
	for name, edits := range map[string][]Edit{
		"overlap":   {replacing(source, "100", "1"), replacing(source, "00", "2")},
		"no syntax": {replacing(source, "100", "(")},
	} {
		if _, err := New(edits); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func onDisk(t *testing.T, root, name, text string) *Source {
	t.Helper()
	source := &Source{Name: filepath.Join(root, name), Text: []byte(text)}
	if err := os.MkdirAll(filepath.Dir(source.Name), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(source.Name, source.Text, 0o600); err != nil {
		t.Fatal(err)
	}
	return source
}

func TestGitAppliesTheDiffOfTwoChanges(t *testing.T) {
	root := t.TempDir()
	a := onDisk(t, root, "my dir/é.go", "package a\r\n\r\nvar n, m = 1, 2\r\n")
	b := onDisk(t, root, "b.go", "package b\n\nvar n = 1")
	first, _ := New([]Edit{replacing(a, "1", "10"), replacing(b, "1", "10")})
	second, _ := New([]Edit{replacing(&Source{a.Name, first[a.Name].New}, "2", "20")})

	apply := exec.Command("git", "-c", "core.autocrlf=false", "apply")
	apply.Dir, apply.Stdin = root, strings.NewReader(first.Then(second).Diff(root))
	if output, err := apply.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	for name, want := range map[string]string{a.Name: "package a\r\n\r\nvar n, m = 10, 20\r\n", b.Name: "package b\n\nvar n = 10"} {
		if got, _ := os.ReadFile(name); string(got) != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWriteChangesAllFilesOrNone(t *testing.T) {
	const text = "package a\n\nvar n = 1\n"
	root := t.TempDir()
	a, b := onDisk(t, root, "a.go", text), onDisk(t, root, "b.go", text)
	both, _ := New([]Edit{replacing(a, "1", "2"), replacing(b, "1", "2")})

	onDisk(t, root, "b.go", text+"// edited meanwhile\n")
	err := both.Write()
	if got, _ := os.ReadFile(a.Name); err == nil || !strings.Contains(err.Error(), "b.go has changed") || string(got) != text {
		t.Errorf("got %v, and a.go holds %q", err, got)
	}
	onDisk(t, root, "b.go", text)
	err = both.Write()
	if got, _ := os.ReadFile(b.Name); err != nil || string(got) != "package a\n\nvar n = 2\n" {
		t.Errorf("got %v, and b.go holds %q", err, got)
	}
}
