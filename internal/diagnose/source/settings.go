package source

import (
	"cmp"
	"go/ast"
	"go/types"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// Setting is a line of the user's that sets something.
type Setting struct {
	summary.Frame
	// Keys are the fields that a struct literal sets to something other than false.
	Keys []string
}

// Settings finds the calls of a function or method by one of these names, the assignments to such a field, and
// the struct literals of such a type, as in "http.Transport".
func (t *Tree) Settings(names ...string) []Setting { return t.search(t.userFiles(), named(names)) }

// SettingsBeside is Settings for the packages of some frames, whoever owns them.
func (t *Tree) SettingsBeside(frames summary.Stack, names ...string) []Setting {
	return t.search(t.packageFiles(frames), named(names))
}

func named(names []string) func(root ast.Node) []ast.Node {
	return func(root ast.Node) (found []ast.Node) {
		for node := range ast.Preorder(root) {
			var name string
			switch node := node.(type) {
			case *ast.CallExpr:
				name = lastName(node.Fun)
			case *ast.KeyValueExpr:
				name = lastName(node.Key)
			case *ast.AssignStmt:
				name = lastName(node.Lhs[0])
			case *ast.CompositeLit:
				name = types.ExprString(node.Type)
			}
			if slices.Contains(names, name) {
				found = append(found, node)
			}
		}
		return found
	}
}

// MakeOf finds where a channel of that name is made, or returns the zero frame. Of several, it takes the last
// one above a use in the same file.
func (t *Tree) MakeOf(channel string, use summary.Frame) summary.Frame {
	makes := t.search(t.userFiles(), func(root ast.Node) []ast.Node { return makesIn(root, channel) })
	for _, made := range slices.Backward(makes) {
		if made.File == use.File && made.Line <= use.Line {
			return made.Frame
		}
	}
	for _, made := range makes {
		if path.Dir(made.File) == path.Dir(use.File) {
			return made.Frame
		}
	}
	return summary.Frame{}
}

func (t *Tree) search(files []string, find func(root ast.Node) []ast.Node) (settings []Setting) {
	for _, recorded := range files {
		f := t.file(recorded)
		if f.syntax == nil {
			continue
		}
		for _, decl := range f.syntax.Decls {
			for _, node := range find(decl) {
				at := summary.Frame{
					Function: t.packagePath(recorded, f.syntax.Name.Name) + "." + declName(decl), File: recorded,
					Line: f.line(node.Pos()),
				}
				settings = append(settings, Setting{at, keysOf(node)})
			}
		}
	}
	return settings
}

// packagePath returns the import path that most of the recorded frames beside a file have, or else name.
func (t *Tree) packagePath(recorded, name string) string {
	counts := map[string]int{}
	for file, frames := range t.frames {
		if path.Dir(file) == path.Dir(recorded) {
			for frame := range frames {
				counts[frame.Package()]++
			}
		}
	}
	if len(counts) == 0 {
		return name
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b string) int { return counts[a] - counts[b] })
}

// userFiles lists the files of the user's packages that the recording mentions.
func (t *Tree) userFiles() []string {
	if t.ownFiles == nil {
		var own summary.Stack
		for recorded := range t.frames {
			if at := (summary.Frame{File: recorded}); t.Owner(at) == User {
				own = append(own, at)
			}
		}
		t.ownFiles = t.packageFiles(own)
	}
	return t.ownFiles
}

// packageFiles lists the files of some frames and those beside them. A setting is often in a file whose code ran
// too briefly to be seen.
func (t *Tree) packageFiles(frames summary.Stack) []string {
	files, listed := map[string]bool{}, map[string]bool{}
	for _, at := range frames {
		if !t.Has(at) {
			continue
		}
		files[at.File] = true
		if dir := path.Dir(at.File); !listed[dir] {
			listed[dir] = true
			// A directory that can't be listed still has the files that were seen.
			entries, _ := os.ReadDir(filepath.Dir(t.Path(at)))
			for _, entry := range entries {
				if name := entry.Name(); path.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go") {
					files[path.Join(dir, name)] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(files))
}

// declName names a declaration as the runtime does, without its package.
func declName(decl ast.Decl) string {
	function, ok := decl.(*ast.FuncDecl)
	switch {
	case !ok:
		return "init"
	case function.Recv == nil || len(function.Recv.List) == 0:
		return function.Name.Name
	}
	receiver := function.Recv.List[0].Type
	name := cmp.Or(lastName(receiver), "_")
	if _, pointer := receiver.(*ast.StarExpr); pointer {
		name = "(*" + name + ")"
	}
	return name + "." + function.Name.Name
}

func keysOf(node ast.Node) (keys []string) {
	if literal, ok := node.(*ast.CompositeLit); ok {
		for _, element := range literal.Elts {
			if pair, ok := element.(*ast.KeyValueExpr); ok && lastName(pair.Value) != "false" {
				keys = append(keys, lastName(pair.Key))
			}
		}
	}
	return keys
}
