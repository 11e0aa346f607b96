package selfcheck

import (
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const modulePath = "github.com/schedscope/schedscope/"

// soleImporters keep a library's types out of every other package.
var soleImporters = map[string]string{
	"golang.org/x/exp/trace": "internal/ledger",
	"github.com/spf13/cobra": "internal/cli",
	"github.com/spf13/pflag": "internal/cli",
}

// standardOnly are compiled into users' programs, whose go.mod must gain nothing.
var standardOnly = []string{"kit", "internal/capture/probe"}

var (
	// The rows of the two tables in docs/architecture.md: a layer with those that it may import, and packages with their layer.
	layerRow   = regexp.MustCompile(`(?m)^\| \*\*(\w+)\*\* \| ([\w, ]+) \|`)
	packageRow = regexp.MustCompile("(?m)^\\| (`.+`) \\| (\\w+) \\|")
	codeSpan   = regexp.MustCompile("`(.+?)`")
)

// An architecture is what the manual says of imports.
type architecture struct {
	layers    []string // from the top down
	mayImport map[string][]string
	layerOf   map[string]string // by directory. One that ends in /... covers those below it
}

func readArchitecture(t *testing.T) architecture {
	text := readPage(t, "docs/architecture.md").text
	a := architecture{mayImport: map[string][]string{}, layerOf: map[string]string{}}
	for _, row := range layerRow.FindAllStringSubmatch(text, -1) {
		a.layers = append(a.layers, row[1])
		if row[2] != "nothing" {
			a.mayImport[row[1]] = strings.Split(row[2], ", ")
		}
	}
	for _, row := range packageRow.FindAllStringSubmatch(text, -1) {
		for _, name := range codeSpan.FindAllStringSubmatch(row[1], -1) {
			dir, fromRoot := strings.CutPrefix(name[1], "/")
			if !fromRoot {
				dir = "internal/" + dir
			}
			a.layerOf[dir] = row[2]
		}
	}
	return a
}

func (a architecture) layer(dir string) string {
	layer := a.layerOf[dir]
	for ; layer == "" && dir != "."; dir = path.Dir(dir) {
		layer = a.layerOf[dir+"/..."]
	}
	return layer
}

// fault says why the package in dir may not have the import, or is "".
func (a architecture) fault(dir, imported string) string {
	ours, isOurs := strings.CutPrefix(imported, modulePath)
	host, _, _ := strings.Cut(imported, "/")
	switch from, to := a.layer(dir), a.layer(ours); {
	case isOurs && !slices.Contains(a.mayImport[from], to):
		return fmt.Sprintf("the layer %q may not import the layer %q", from, to)
	case !isOurs && strings.Contains(host, ".") && (slices.Contains(standardOnly, dir) || slices.Contains(standardOnly, from)):
		return "it may import only the standard library"
	case soleImporters[imported] != "" && soleImporters[imported] != dir:
		return "only " + soleImporters[imported] + " may import it"
	}
	return ""
}

// imports reads the files of every OS, but not tests, by directory.
func imports(t *testing.T) map[string][]string {
	all := map[string][]string{}
	err := fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "testdata" || name != "." && strings.HasPrefix(entry.Name(), ".")):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path.Join(root, name), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		paths := all[path.Dir(name)]
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
			paths = append(paths, imported)
		}
		all[path.Dir(name)] = slices.Compact(slices.Sorted(slices.Values(paths)))
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestImportsRunOneWay(t *testing.T) {
	a := readArchitecture(t)
	for dir, paths := range imports(t) {
		if !slices.Contains(a.layers, a.layer(dir)) {
			t.Errorf("%s has no layer. Add it to the packages in docs/architecture.md", dir)
			continue
		}
		for _, imported := range paths {
			if fault := a.fault(dir, imported); fault != "" {
				t.Errorf("%s imports %s: %s", dir, imported, fault)
			}
		}
	}
	for dir := range a.layerOf {
		if _, err := fs.Stat(repository, strings.TrimSuffix(dir, "/...")); err != nil {
			t.Errorf("docs/architecture.md: %v", err)
		}
	}
}

func TestNoLayerMayImportAHigherOne(t *testing.T) {
	a := readArchitecture(t)
	for i, layer := range a.layers {
		for _, imported := range a.mayImport[layer] {
			if !slices.Contains(a.layers[i:], imported) {
				t.Errorf("docs/architecture.md lets %s import %s, which is not below it", layer, imported)
			}
		}
	}
}

// These hold whatever becomes of the tables.
func TestTurningBackIsRefused(t *testing.T) {
	a := readArchitecture(t)
	for _, test := range [][2]string{
		{"internal/rules", modulePath + "internal/ledger"},
		{"internal/rules", "golang.org/x/exp/trace"},
		{"internal/ledger", modulePath + "internal/report"},
		{"internal/render/html", modulePath + "internal/rules"},
		{"internal/render/html", modulePath + "internal/accounts"},
		{"internal/render/html", modulePath + "internal/render/text"},
		{"internal/report", modulePath + "internal/accounts"},
		{"internal/diagnose", modulePath + "internal/render/text"},
		{"internal/cli", modulePath + "internal/ledger"},
		{"internal/lab", modulePath + "kit/par"},
		{"internal/capture/probe", "golang.org/x/sys/unix"},
		{"vet/busyloop", modulePath + "internal/report"},
		{"kit/watch", modulePath + "internal/cgroup"},
		{"kit/watch", modulePath + "kit/promwatch"},
		{"kit/par", "golang.org/x/sync/errgroup"},
	} {
		if a.fault(test[0], test[1]) == "" {
			t.Errorf("%s may import %s", test[0], test[1])
		}
	}
}

func TestKitRequiresNothing(t *testing.T) {
	if text, err := fs.ReadFile(repository, "kit/go.mod"); err != nil || strings.Contains(string(text), "require") {
		t.Errorf("kit/go.mod (%v):\n%s", err, text)
	}
}
