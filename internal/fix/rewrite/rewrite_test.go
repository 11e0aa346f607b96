package rewrite

import (
	"bytes"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/txtar"

	"github.com/schedscope/schedscope/internal/fix/flow"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/patch"
)

var update = flag.Bool("update", false, "rewrite the want file of each archive")

var marker = regexp.MustCompile(`// finding: ([a-z-]+)`)

// TestRewrites has a module in each archive, under app. Each line that ends in "// finding: KIND" is a finding,
// and the file want has what is proposed for each. Every option must type-check.
func TestRewrites(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.txtar")
	if len(names) == 0 {
		t.Fatal("there is no archive")
	}
	for _, name := range names {
		t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			got, want := proposals(t, archive), &archive.Files[len(archive.Files)-1]
			if *update {
				want.Data = got
				if err := os.WriteFile(name, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if !bytes.Equal(got, want.Data) {
				t.Errorf("%s", diff.Diff("want", want.Data, "got", got))
			}
		})
	}
}

func proposals(t *testing.T, archive *txtar.Archive) []byte {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	files, err := txtar.FS(archive)
	if err == nil {
		err = os.CopyFS(dir, files)
	}
	if err != nil {
		t.Fatal(err)
	}
	root := filepath.Join(dir, "app")
	config := flow.Config{Dir: root, Root: root, Patterns: []string{"."}, Env: append(os.Environ(), "GOWORK=off", "GOFLAGS=")}
	program := load(t, config)
	var out bytes.Buffer
	for _, file := range program.Files {
		for i, line := range strings.Split(string(file.Text), "\n") {
			match := marker.FindStringSubmatch(line)
			if match == nil {
				continue
			}
			finding, code := report.Finding{Kind: match[1], Location: report.Location{File: file.Name, Line: i + 1}}, program
			config.Libraries = Libraries(program, finding)
			if len(config.Libraries) > 0 && len(Code(program, finding).Changes) == 0 {
				code = load(t, config)
			}
			fmt.Fprintf(&out, "== %s\n", strings.TrimSpace(line))
			describe(t, &out, code, root, Code(code, finding))
		}
	}
	return out.Bytes()
}

func load(t *testing.T, config flow.Config) *flow.Program {
	t.Helper()
	program, err := flow.Load(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	return program
}

// describe shows the changed lines of each option, or only of the second where the options differ by a number.
func describe(t *testing.T, out *bytes.Buffer, program *flow.Program, root string, proposal Proposal) {
	for _, refusal := range proposal.Refusals {
		fmt.Fprintln(out, "refused:", refusal)
	}
	for _, change := range proposal.Changes {
		for i, option := range change.Options {
			changed, err := patch.New(option.Edits)
			if err == nil {
				err = typeCheck(program, changed)
			}
			if err != nil {
				t.Errorf("%s: %v\n%s", option.Summary, err, changed.Diff(root))
			}
			if change.Numeric && i != min(1, len(change.Options)-1) || change.Sort == report.BufferIO && i > 0 {
				continue
			}
			fmt.Fprintln(out, strings.Join(append([]string{option.Summary + "."}, change.Caveats...), " "))
			for line := range strings.Lines(changed.Diff(root)) {
				if (line[0] == '+' || line[0] == '-') && line[1] != line[0] {
					out.WriteString(marker.ReplaceAllString(line, "//"))
				}
			}
		}
	}
}

// typeCheck checks the changed packages against their imports as they were loaded, which must include any that a change adds.
func typeCheck(program *flow.Program, changed patch.Patch) error {
	var roots []*packages.Package
	for _, file := range program.Files {
		roots = append(roots, file.Package)
	}
	known := imported{"unsafe": types.Unsafe}
	for pkg := range packages.Postorder(roots) {
		known[pkg.PkgPath] = pkg.Types
	}
	for _, pkg := range slices.Compact(roots) {
		if !slices.ContainsFunc(pkg.GoFiles, func(name string) bool { return changed[name].New != nil }) {
			continue
		}
		fset := token.NewFileSet()
		var files []*ast.File
		for _, file := range program.Files {
			text := file.Text
			if versions, ok := changed[file.Name]; ok {
				text = versions.New
			}
			if file.Package != pkg {
				continue
			}
			syntax, err := parser.ParseFile(fset, file.Name, text, parser.SkipObjectResolution)
			if err != nil {
				return err
			}
			files = append(files, syntax)
		}
		config := types.Config{Importer: known, GoVersion: pkg.Types.GoVersion()}
		if _, err := config.Check(pkg.PkgPath, fset, files, nil); err != nil {
			return err
		}
	}
	return nil
}

type imported map[string]*types.Package

func (i imported) Import(path string) (*types.Package, error) {
	if i[path] == nil {
		return nil, fmt.Errorf("%s was not loaded", path)
	}
	return i[path], nil
}

func TestRelatedLinesLeadToTheChange(t *testing.T) {
	root, _ := filepath.EvalSymlinks(t.TempDir())
	name := filepath.Join(root, "main.go")
	const text = "package main\n\nfunc main() {\n\tslots := make(chan bool, 3)\n\tslots <- true\n\t<-slots\n}\n"
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	program := load(t, flow.Config{Dir: root, Root: root, Patterns: []string{name}})
	finding := report.Finding{Kind: "pool-limit", Location: report.Location{File: "/elsewhere/pool.go", Line: 5}}
	if got := Code(program, finding); len(got.Changes) != 0 {
		t.Errorf("a finding in other code got %+v", got)
	}
	finding.Related = []report.Related{{Location: report.Location{File: name, Line: 5}}}
	if got := Code(program, finding); len(got.Changes) != 1 || got.Changes[0].At.Line != 4 || got.Changes[0].Judge == "" {
		t.Errorf("got %+v, want one change at line 4 for the user to judge", got)
	}
}

func TestSettings(t *testing.T) {
	labels := func(changes []Change) (all []string) {
		for _, change := range changes {
			all = append(all, change.Options[0].Label, change.Options[len(change.Options)-1].Label)
		}
		return all
	}
	for _, test := range []struct {
		finding report.Finding
		peak    float64
		want    []string
	}{
		{report.Finding{Kind: "gc-pressure"}, 50 << 20, []string{"GOGC=200", "GOGC=off GOMEMLIMIT=512MiB"}},
		{report.Finding{Kind: "gc-pressure"}, 0, []string{"GOGC=200", "GOGC=800"}},
		{report.Finding{Kind: "ping-pong", Try: map[string]string{"GOMAXPROCS": "1"}}, 0, []string{"GOMAXPROCS=1", "GOMAXPROCS=1"}},
		{report.Finding{Kind: "lock-contention"}, 0, nil},
	} {
		if got := labels(Settings(test.finding, test.peak)); !slices.Equal(got, test.want) {
			t.Errorf("%s with a peak of %g: got %q, want %q", test.finding.Kind, test.peak, got, test.want)
		}
	}
}
