package frozen

import (
	"fmt"
	"go/types"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

const modulePath = "github.com/schedscope/schedscope/"

func TestExportedAPI(t *testing.T) {
	var lines []string
	for _, pkg := range load(t, "../../../kit", "../../../vet") {
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				for _, line := range describe(object) {
					lines = append(lines, strings.TrimPrefix(pkg.Path(), modulePath)+": "+line)
				}
			}
		}
	}
	holdTo(t, "testdata/api.txt", lines)
}

// load finds the packages by itself, and reads their source, so that go test's cache notices a change to them.
func load(t *testing.T, roots ...string) (loaded []*types.Package) {
	t.Helper()
	var dirs []string
	for _, root := range roots {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
			case entry.Name() == "internal" || entry.Name() == "testdata":
				return fs.SkipDir
			case strings.HasSuffix(path, ".go"):
				dirs = append(dirs, filepath.Dir(path))
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	all, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes | packages.NeedSyntax}, dirs...)
	if err != nil || packages.PrintErrors(all) > 0 {
		t.Fatal("can't load the packages, which takes go.work:", err)
	}
	for _, pkg := range all {
		loaded = append(loaded, pkg.Types)
	}
	return loaded
}

// describe gives a line for each thing that a user's code can depend on.
func describe(object types.Object) []string {
	w := writer{object.Pkg()}
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("const %s %s = %s", object.Name(), w.name(object.Type()), object.Val().ExactString())}
	case *types.Func:
		return []string{"func " + object.Name() + w.signature(object.Signature())}
	case *types.TypeName:
		return w.declared(object.Type())
	}
	return []string{"var " + object.Name() + " " + w.name(object.Type())}
}

// writer words types as they are written inside one package.
type writer struct{ pkg *types.Package }

func (w writer) name(t types.Type) string {
	return types.TypeString(t, func(other *types.Package) string {
		if other == w.pkg {
			return ""
		}
		return other.Name()
	})
}

// signature leaves out the names of parameters, which are free to change.
func (w writer) signature(s *types.Signature) string {
	nameless := func(tuple *types.Tuple) *types.Tuple {
		var all []*types.Var
		for v := range tuple.Variables() {
			t := v.Type()
			if f, ok := t.(*types.Signature); ok {
				t = types.NewNamed(types.NewTypeName(0, nil, "func"+w.signature(f), nil), nil, nil)
			}
			all = append(all, types.NewParam(0, nil, "", t))
		}
		return types.NewTuple(all...)
	}
	text := strings.TrimPrefix(w.name(types.NewSignatureType(nil, nil, nil, nameless(s.Params()), nameless(s.Results()), s.Variadic())), "func")
	var generic []string
	for p := range s.TypeParams().TypeParams() {
		generic = append(generic, w.name(p)+" "+w.name(p.Constraint()))
	}
	if len(generic) > 0 {
		return "[" + strings.Join(generic, ", ") + "]" + text
	}
	return text
}

func (w writer) declared(t types.Type) (lines []string) {
	name := w.name(t)
	if fields, ok := t.Underlying().(*types.Struct); ok {
		lines = append(lines, "type "+name+" struct")
		for i := range fields.NumFields() {
			if field := fields.Field(i); field.Exported() {
				lines = append(lines, strings.TrimSpace(fmt.Sprintf("field %s.%s %s %s", name, field.Name(), w.name(field.Type()), fields.Tag(i))))
			}
		}
	} else {
		lines = append(lines, "type "+name+" "+w.name(t.Underlying()))
	}
	onValue := types.NewMethodSet(t)
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if f := method.Obj().(*types.Func); f.Exported() {
			receiver := name
			if onValue.Lookup(w.pkg, f.Name()) == nil {
				receiver = "*" + name
			}
			lines = append(lines, fmt.Sprintf("method (%s) %s%s", receiver, f.Name(), w.signature(f.Signature())))
		}
	}
	return lines
}
