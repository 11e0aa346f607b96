//go:build e2e && unix

package manual

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// leftToCI is the command that a test can't afford. .ci/run has to run it.
const leftToCI = "go test ./... ./kit/..."

var expectedStatus = regexp.MustCompile(`(?m)\s+# exits (\d)\b.*$`)

// TestPages runs each page's sh blocks in order, in one shell that starts at the root of a fresh copy of the repository.
func TestPages(t *testing.T) {
	for _, program := range []string{"bash", "git"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(err)
		}
	}
	box := newSandbox(t)
	box.reset(t)
	box.mustRun(t, "go install ./cmd/schedscope")
	for _, page := range manual(t) {
		blocks := slices.DeleteFunc(slices.Clone(page.blocks), func(b block) bool { return !b.isRun() })
		if len(blocks) > 0 {
			t.Run(strings.TrimPrefix(page.name, "docs/"), func(t *testing.T) {
				box.reset(t)
				output := box.mustRun(t, script(t, blocks))
				for _, missing := range missingResults(page, output) {
					t.Error(missing)
				}
			})
		}
	}
}

func script(t *testing.T, blocks []block) string {
	var script strings.Builder
	for _, block := range blocks {
		script.WriteString(blockMarker + block.place + "\n")
		for line := range strings.Lines(block.text) {
			command := strings.TrimSpace(comment.ReplaceAllString(line, ""))
			if command != leftToCI {
				script.WriteString(expectedStatus.ReplaceAllString(line, ` && status=0 || status=$$?; test "$$status" = $1`))
			} else if text, err := fs.ReadFile(repository, ".ci/run"); err != nil || !strings.Contains(string(text), "\n"+command+"\n") {
				t.Errorf("%s: .ci/run does not run %q (%v)", block.place, command, err)
			}
		}
	}
	return script.String()
}

func TestScriptFailsUnlessEveryStatusIsExpected(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip(err)
	}
	box := newSandbox(t)
	if err := os.MkdirAll(box.clone, 0o700); err != nil {
		t.Fatal(err)
	}
	for text, passes := range map[string]bool{
		"true\n":                         true,
		"false  # exits 1, as it must\n": true,
		"false\ntrue\n":                  false,
		"false | cat\n":                  false,
		"true  # exits 1\ntrue\n":        false,
		"false  # exits 2\n":             false,
	} {
		if output, err := box.run(t, script(t, []block{{snippet: snippet{"page.md:1", text}}})); (err == nil) != passes {
			t.Errorf("%q gave %v:\n%s", text, err, output)
		}
	}
}

// A sandbox keeps its paths from page to page, so that the go command's cache serves them all.
type sandbox struct{ home, clone, bin string }

func newSandbox(t *testing.T) sandbox {
	home := t.TempDir()
	return sandbox{home: home, clone: filepath.Join(home, "schedscope"), bin: t.TempDir()}
}

// reset leaves only the clone, with the files as they are now, in one commit on main.
func (s sandbox) reset(t *testing.T) {
	t.Helper()
	if err := os.RemoveAll(s.home); err != nil {
		t.Fatal(err)
	}
	ignored, err := fs.ReadFile(repository, ".gitignore")
	if err != nil {
		t.Fatal(err)
	}
	skipped := append(strings.Fields(string(ignored)), "/.git")
	err = fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		skip := slices.Contains(skipped, "/"+name) || slices.Contains(skipped, "/"+name+"/")
		switch {
		case err != nil:
			return err
		case entry.IsDir() && skip:
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(s.clone, name), 0o700)
		case skip || !entry.Type().IsRegular():
			return nil
		}
		return copyFile(filepath.Join(s.clone, name), name)
	})
	if err != nil {
		t.Fatal(err)
	}
	s.mustRun(t, "git init -q -b main; git add -A; git commit -q -m Copy")
}

func copyFile(to, name string) error {
	info, err := fs.Stat(repository, name)
	if err != nil {
		return err
	}
	data, err := fs.ReadFile(repository, name)
	if err != nil {
		return err
	}
	return os.WriteFile(to, data, info.Mode()|0o600)
}

func (s sandbox) run(t *testing.T, script string) ([]byte, error) {
	shell := exec.CommandContext(t.Context(), "bash", "-euxo", "pipefail", "-c", script)
	shell.Dir = s.clone
	shell.Env = append(shell.Environ(),
		"GOBIN="+s.bin, "PATH="+s.bin+string(os.PathListSeparator)+os.Getenv("PATH"), "GOWORK=",
		"GIT_CONFIG_GLOBAL="+os.DevNull,
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
	// Inside a git hook these name the real repository.
	shell.Env = slices.DeleteFunc(shell.Env, func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "GIT_DIR" || name == "GIT_INDEX_FILE" || name == "GIT_WORK_TREE"
	})
	return shell.CombinedOutput()
}

func (s sandbox) mustRun(t *testing.T, script string) string {
	t.Helper()
	output, err := s.run(t, script)
	if err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	t.Logf("%s", output)
	return string(output)
}
