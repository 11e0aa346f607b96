package source

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/loops"
)

func treeOf(root string, explicit bool, frames ...summary.Frame) *Tree {
	return New(&summary.Run{Samples: []summary.Sample{{Stack: frames}}}, root, explicit)
}

func write(t *testing.T, name, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// inFunction returns the frame of the line of body that ends in "// here".
func inFunction(t *testing.T, body string) (*Tree, summary.Frame) {
	t.Helper()
	dir := t.TempDir()
	code := "package main\nimport (\"runtime\"; \"time\")\n" +
		"func f(n, x, hits int, ok bool) {\n" + body + "\n}\n"
	write(t, filepath.Join(dir, "main.go"), code)
	before, _, _ := strings.Cut(code, "// here")
	frame := summary.Frame{Function: "main.f", File: filepath.ToSlash(filepath.Join(dir, "main.go")), Line: strings.Count(before, "\n") + 1}
	return treeOf(dir, false, frame), frame
}

func TestOwners(t *testing.T) {
	for name, files := range map[string]map[Owner][]string{
		"full paths": {
			Standard:   {"/opt/go/src/runtime/proc.go", "/opt/go/src/vendor/golang.org/x/net/a.go", "/app/" + summary.ProbeFile, "_cgo_gotypes.go"},
			Dependency: {"/mod/example.com/lib@v1.2.0/a.go", "/app/vendor/example.com/lib/a.go"},
			User:       {"/app/main.go", "/app/store/a.go"},
		},
		"-trimpath, in a module with no dot": {
			Standard:   {"runtime/proc.go", "net/http/server.go"},
			Dependency: {"example.com/lib@v1.2.0/a.go"},
			User:       {"app/main.go", "app/store/a.go"},
		},
		"Windows": {
			Standard: {"C:/Program Files/Go/src/runtime/proc.go", "C:/Program Files/Go/src/os/file.go"},
			User:     {"C:/work/main.go"},
		},
	} {
		tree := treeOf("", false, summary.Frame{Function: "runtime.main", File: files[Standard][0]}, summary.Frame{Function: "main.main", File: files[User][0]})
		for want, list := range files {
			for _, file := range list {
				if got := tree.Owner(summary.Frame{File: file}); got != want {
					t.Errorf("%s: %s has owner %d, want %d", name, file, got, want)
				}
			}
		}
	}
}

func TestSourceOfABuildFromElsewhere(t *testing.T) {
	root := t.TempDir()
	write(t, filepath.Join(root, "cmd", "main.go"), "\ufeffpackage main\r\n\r\nfunc run() {\r\n\twork()\r\n}\r\n")
	for _, recorded := range []string{"/ci/build/cmd/main.go", "example.com/app/cmd/main.go"} {
		frame := summary.Frame{Function: "main.run", File: recorded, Line: 4}
		if tree := treeOf(root, true, frame); tree.Text(frame) != "work()" || tree.Path(frame) != filepath.Join(root, "cmd", "main.go") {
			t.Errorf("%s: %q in %s", recorded, tree.Text(frame), tree.Path(frame))
		}
	}
	other := summary.Frame{Function: "main.serve", File: "/ci/build/cmd/main.go", Line: 4}
	if text := treeOf(root, true, other).Text(other); text != "" {
		t.Errorf("shows %q from another program's main.go", text)
	}
}

func TestWhichLoopsWait(t *testing.T) {
	for body, want := range map[string]bool{
		"for !flag.Load() { // here\n}":                                                        true,
		"for {\nif q.Len() > 0 { // here\nreturn\n}\n}":                                        true,
		"for {\nmu.Lock() // here\nok := done\nmu.Unlock()\nif ok {\nbreak\n}\n}":              true,
		"for {\nfor _, c := range cs {\nselect { // here\ncase <-c:\nuse()\ndefault:\n}\n}\n}": true,
		"for n := 0; !ready(); n++ { // here\nif n%64 == 0 {\nruntime.Gosched()\n}\n}":         true,

		"for i := 0; i < 100; i++ {\nif flag.Load() { // here\nreturn\n}\n}": false,
		"for !stop.Load() { // here\nx = x*31 + 7\n}":                        false,
		"for !stop.Load() { // here\nn++\nif try(n) {\nreturn\n}\n}":         false,
		"for {\nmu.Lock() // here\nhits++\nmu.Unlock()\n}":                   false,
		"for !done.Load() { // here\n<-wake\n}":                              false,
		"for !done.Load() { // here\ntime.Sleep(d)\n}":                       false,
	} {
		tree, frame := inFunction(t, body)
		if _, role := tree.Waiting(summary.Stack{frame}); (role == Polls) != want {
			t.Errorf("role %d in\n%s", role, body)
		}
	}
}

// A walk that lists paths would find 256 at each of six levels.
func TestALongLoopWithNestedBranchesIsQuick(t *testing.T) {
	level := strings.Repeat("if a {\nx = y\n}\n", 8) + "if b {\n"
	body := "for { // here\n" + strings.Repeat(level, 6) + strings.Repeat("go f()\n}\n", 6) + "go f()\n}"
	tree, frame := inFunction(t, body)
	if _, role := tree.Waiting(summary.Stack{frame}); role != NoLoop {
		t.Errorf("role %d", role)
	}
}

func TestALockIsAPollOnlyIfSomethingIsDecidedByIt(t *testing.T) {
	for body, want := range map[string]bool{
		"for !ok {\nmu.Lock() // here\nok = done\nmu.Unlock()\n}":                  true,
		"for !mu.TryLock() { // here\n}":                                           true,
		"for !stop.Load() {\nmu.RLock() // here\n_ = table[k]\nmu.RUnlock()\n}":    false,
		"for pb.Next() {\nmu.Lock() // here\nmu.Unlock()\nif slow {\nwork()\n}\n}": false,
	} {
		tree, frame := inFunction(t, body)
		if _, role := tree.Waiting(summary.Stack{{Function: "sync.(*Mutex).Lock", File: "sync/mutex.go"}, frame}); (role == Polls) != want {
			t.Errorf("role %d in\n%s", role, body)
		}
	}
}

func TestQueries(t *testing.T) {
	type query func(*Tree, summary.Frame) bool
	for _, c := range []struct {
		query query
		body  string
		want  bool
	}{
		{(*Tree).HoldsLock, "mu.Lock()\nif x {\nmu.Unlock()\nreturn\n}\nwork() // here", true},
		{(*Tree).HoldsLock, "mu.RLock()\ndefer mu.RUnlock()\nwork() // here", true},
		{(*Tree).HoldsLock, "mu.Lock()\nmu.Unlock()\nwork() // here", false},
		{(*Tree).HoldsLock, "mu.Lock()\ngo func() {\nwork() // here\n}()", false},
		{(*Tree).SendsFirst, "for {\nask <- r\n<-r.done // here\n}", true},
		{(*Tree).SendsFirst, "for {\nr := <-in // here\nout <- r\n}", false},
		{(*Tree).HasDefault, "select { // here\ncase <-done:\ndefault:\n}", true},
		{(*Tree).HasDefault, "select { // here\ncase <-done:\n}", false},
		{(*Tree).OnlyPeersWake, "<-results // here", true},
		{(*Tree).OnlyPeersWake, "<-ctx.Done() // here", false},
		{(*Tree).InLoop, "for range 3 {\ngo func() { // here\n}()\n}", true},
	} {
		if tree, frame := inFunction(t, c.body); c.query(tree, frame) != c.want {
			t.Errorf("want %v in\n%s", c.want, c.body)
		}
	}
}

func TestASleepInAHelperHasThePurposeOfItsCall(t *testing.T) {
	for helper, want := range map[string]bool{"time.Sleep(d)": true, "time.Sleep(d)\nsend()": false} {
		dir := t.TempDir()
		name := filepath.ToSlash(filepath.Join(dir, "main.go"))
		write(t, name, "package main\nimport \"time\"\nfunc f() {\nfor !ready.Load() {\npause()\n}\n}\nfunc pause() {\n"+helper+"\n}\n")
		stack := summary.Stack{{Function: "main.pause", File: name, Line: 9}, {Function: "main.f", File: name, Line: 5}}
		if got, _ := treeOf(dir, false, stack...).Sleep(stack); (got == loops.Poll) != want {
			t.Errorf("its purpose is %v through %q", got, helper)
		}
	}
}

func TestAFileThatRenamesItsFunctionsHasNotChanged(t *testing.T) {
	dir := t.TempDir()
	const code = "package lib\n\n//go:linkname pause other.Sleep\nfunc pause() {\n\twait()\n}\n"
	for _, c := range []struct {
		file, function string
		changed        bool
	}{
		{"app/a.go", "other.Sleep", false},
		{"app/a.go", "lib.serve", true},
		{"mod/example.com/lib@v1.2.0/a.go", "lib.serve", false},
	} {
		write(t, filepath.Join(dir, c.file), code)
		frame := summary.Frame{Function: c.function, File: filepath.ToSlash(filepath.Join(dir, c.file)), Line: 5}
		tree := treeOf("", false, frame)
		if text := tree.Text(frame); (text == "") != c.changed || (len(tree.Notes()) > 0) != c.changed {
			t.Errorf("%+v: text %q, notes %q", c, text, tree.Notes())
		}
	}
}
