package manual

import (
	"io/fs"
	"path"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"
)

// With different versions, all that imports them is compiled once in the workspace and again in each module.
func TestModulesAgreeOnVersions(t *testing.T) {
	data, err := fs.ReadFile(repository, "go.work")
	if err != nil {
		t.Fatal(err)
	}
	work, err := modfile.ParseWork("go.work", data, nil)
	if err != nil {
		t.Fatal(err)
	}
	versions := map[string]string{}
	for _, use := range work.Use {
		name := path.Join(use.Path, "go.mod")
		data, err := fs.ReadFile(repository, name)
		if err != nil {
			t.Fatal(err)
		}
		module, err := modfile.Parse(name, data, nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, require := range module.Require {
			other, seen := versions[require.Mod.Path]
			if seen && other != require.Mod.Version && strings.HasPrefix(require.Mod.Path, "golang.org/x/") {
				t.Errorf("%s requires %s, and another module %s", name, require.Mod, other)
			}
			versions[require.Mod.Path] = require.Mod.Version
		}
	}
}
