package manual

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const modulePath = "github.com/schedscope/schedscope/"

// mayImport lists, for each tree of packages, the others that it may import. The longest match applies.
// A tree may always import from within itself.
var mayImport = map[string][]string{
	"cmd":                {"internal/cli"},
	"internal/cli":       {"internal"},
	"internal/fix":       {"internal/diagnose", "internal/measure", "vet", "internal/target", "documents", "internal/sys"},
	"internal/diagnose":  {"internal/measure", "internal/loops", "internal/target", "documents", "internal/sys"},
	"internal/measure":   {"internal/target", "documents", "internal/sys"},
	"internal/vetdriver": {"vet", "internal/target", "documents", "internal/sys"},
	"internal/target":    {"documents", "internal/sys"},
	"internal/sys":       {"internal/report/units"},
	"internal/report":    {},
	"internal/loops":     {},
	"internal/repotest":  {"internal"},
	"vet":                {"internal/loops"},
	"kit":                {},
	"examples":           {"kit"},
	"realworld":          {},
}

// documents stands for the types of the reports and their units, without the renderers.
var documents = []string{"internal/report", "internal/report/units"}

// soleImporters keep a library's types out of every other tree.
var soleImporters = map[string]string{
	"golang.org/x/exp/trace": "internal/diagnose/exectrace",
	"github.com/spf13/cobra": "internal/cli",
	"github.com/spf13/pflag": "internal/cli",
}

func within(dir, tree string) bool { return dir == tree || strings.HasPrefix(dir, tree+"/") }

// standardOnly reports whether dir is compiled into users' programs, whose go.mod must gain nothing.
func standardOnly(dir string) bool {
	adapter := within(dir, "kit/grpcbreaker") || within(dir, "kit/promwatch")
	return within(dir, "kit") && !adapter || within(dir, "internal/diagnose/capture/probe")
}

// allowed reports whether the package in dir may have this import.
func allowed(dir, importPath string) bool {
	imported, ours := strings.CutPrefix(importPath, modulePath)
	if !ours {
		if sole, ok := soleImporters[importPath]; ok {
			return within(dir, sole)
		}
		host, _, _ := strings.Cut(importPath, "/")
		return !standardOnly(dir) || !strings.Contains(host, ".")
	}
	for tree := dir; tree != "."; tree = path.Dir(tree) {
		if others, ok := mayImport[tree]; ok {
			return within(imported, tree) || slices.ContainsFunc(others, func(other string) bool {
				return within(imported, other) || other == "documents" && slices.Contains(documents, imported)
			})
		}
	}
	return false
}

func TestImportsRunOneWay(t *testing.T) {
	repository := os.DirFS(root)
	checked := 0
	err := fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "testdata" || name != "." && strings.HasPrefix(entry.Name(), ".")):
			return fs.SkipDir
		case path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path.Join(root, name), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			checked++
			if importPath, _ := strconv.Unquote(spec.Path.Value); !allowed(path.Dir(name), importPath) {
				t.Errorf("%s must not import %s: see mayImport", name, importPath)
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d imports: %v", checked, err)
	}
}

func TestWrongImportsAreRefused(t *testing.T) {
	for _, wrong := range [][2]string{
		{"internal/diagnose/aggregate", "golang.org/x/exp/trace"},
		{"internal/diagnose", modulePath + "internal/report/text"},
		{"internal/report/html", modulePath + "internal/diagnose/rules"},
		{"internal/measure/tune", modulePath + "internal/diagnose"},
		{"internal/measure/lab", modulePath + "kit/par"},
		{"internal/sys/proc", modulePath + "internal/report"},
		{"internal/diagnose/capture/probe", "golang.org/x/sys/unix"},
		{"internal/unlisted", modulePath + "internal/report"},
		{"vet/busyloop", modulePath + "internal/report"},
		{"kit/watch", modulePath + "internal/sys/cgroup"},
	} {
		if allowed(wrong[0], wrong[1]) {
			t.Errorf("%s may import %s", wrong[0], wrong[1])
		}
	}
}
