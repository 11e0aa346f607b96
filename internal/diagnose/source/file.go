package source

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/loops"
)

// file is a source file on this machine. The zero value is one that was not found.
type file struct {
	path   string
	inRoot bool
	lines  []string
	syntax *ast.File
	fset   *token.FileSet
	loops  *loops.File // built on first use
}

func (t *Tree) file(recorded string) *file {
	f := t.files[recorded]
	if f == nil {
		f = t.find(recorded)
		t.files[recorded] = f
	}
	return f
}

// find tries the recorded path, and ever shorter ends of it under the root.
// Wrong source is worse than none, so a file counts only if it fits the stacks.
func (t *Tree) find(recorded string) *file {
	var candidates []string
	parts := strings.Split(recorded, "/")
	mayBeUnderRoot := t.explicit || moduleVersion(recorded) == moduleVersion(t.mainFile)
	for i := range parts {
		if end := filepath.Join(parts[i:]...); t.root != "" && filepath.IsLocal(end) && mayBeUnderRoot {
			candidates = append(candidates, filepath.Join(t.root, end))
		}
	}
	asRecorded := filepath.FromSlash(recorded)
	if filepath.IsAbs(asRecorded) {
		if t.explicit && !t.contains(asRecorded) {
			candidates = append(candidates, asRecorded)
		} else {
			candidates = slices.Insert(candidates, 0, asRecorded)
		}
	}
	if cached := inModuleCache(recorded); cached != "" {
		candidates = append(candidates, cached)
	}
	for _, candidate := range candidates {
		f := t.parse(candidate)
		switch {
		case f == nil:
		// A file in the module cache never changes.
		case candidate == asRecorded && moduleVersion(recorded) != "", f.fits(t.frames[recorded]):
			f.inRoot = t.contains(candidate)
			if candidate != asRecorded && !t.explicit && (path.IsAbs(recorded) || filepath.IsAbs(asRecorded)) {
				t.notes[fmt.Sprintf("The program was built elsewhere; its files were matched by name to those in %s.",
					t.root)] = true
			}
			return f
		case candidate == asRecorded:
			t.notes[fmt.Sprintf("%s has changed since the recording, so its text is not shown.", candidate)] = true
		}
	}
	return &file{}
}

// inModuleCache says where this machine would keep a dependency's file that was built elsewhere, or returns "".
func inModuleCache(recorded string) string {
	_, name, escaped := strings.Cut(recorded, "/pkg/mod/")
	if !escaped {
		modulePath, rest, _ := strings.Cut(recorded, "@")
		modulePath, _ = module.EscapePath(modulePath)
		name = modulePath + "@" + rest
	}
	if moduleVersion(name) == "" || !filepath.IsLocal(name) {
		return ""
	}
	return filepath.Join(cmp.Or(os.Getenv("GOMODCACHE"), filepath.Join(build.Default.GOPATH, "pkg", "mod")), name)
}

func (t *Tree) contains(name string) bool {
	inside, err := filepath.Rel(t.root, name)
	return err == nil && filepath.IsLocal(inside)
}

func (t *Tree) parse(name string) *file {
	// A trace can name any path, so only plain Go files are opened.
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || filepath.Ext(name) != ".go" {
		return nil
	}
	text, err := os.ReadFile(name)
	if err != nil {
		return nil
	}
	if edited, ok := t.Overlay[name]; ok {
		text = edited
	}
	fset := token.NewFileSet()
	syntax, err := parser.ParseFile(fset, name, text, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	return &file{path: name, lines: strings.Split(string(text), "\n"), syntax: syntax, fset: fset}
}

// fits reports whether the recorded frames fall in functions of their names.
// One in ten may not, since generated wrappers rename them.
func (f *file) fits(frames map[summary.Frame]bool) bool {
	misses := 0
	for frame := range frames {
		names := strings.FieldsFunc(frame.Function, func(r rune) bool { return strings.ContainsRune("./-[", r) })
		if !slices.ContainsFunc(f.syntax.Decls, func(decl ast.Decl) bool {
			name := "init" // closures in variable declarations are named after it
			if function, ok := decl.(*ast.FuncDecl); ok {
				name = function.Name.Name
			}
			return f.spans(decl, frame.Line) &&
				(slices.Contains(names, name) || name == "init" && slices.Contains(names, "glob"))
		}) && !f.linksName(frame.Function) {
			misses++
		}
	}
	return misses*10 <= len(frames)
}

// linksName reports whether a go:linkname directive in the file gives a function that name.
func (f *file) linksName(function string) bool {
	return slices.ContainsFunc(f.lines, func(line string) bool {
		return strings.HasPrefix(line, "//go:linkname ") && strings.HasSuffix(strings.TrimSpace(line), " "+function)
	})
}

func (f *file) line(pos token.Pos) int { return f.fset.PositionFor(pos, false).Line }

func (f *file) spans(node ast.Node, line int) bool {
	return f.line(node.Pos()) <= line && line <= f.line(node.End())
}

// scope is the function that a line is in, and the loops around the line in it, innermost first.
type scope struct {
	body  *ast.BlockStmt
	loops []ast.Stmt
}

// iteration returns the innermost loop, or else the function's body. It is nil without source.
func (s scope) iteration() ast.Node {
	switch {
	case len(s.loops) > 0:
		return s.loops[0]
	case s.body != nil:
		return s.body
	}
	return nil
}

func (f *file) scopeOf(frame summary.Frame) (s scope) {
	if f.syntax == nil {
		return s
	}
	ast.Inspect(f.syntax, func(node ast.Node) bool {
		if node == nil || !f.spans(node, frame.Line) {
			return false
		}
		switch node := node.(type) {
		case *ast.FuncDecl:
			s = scope{body: node.Body}
		case *ast.FuncLit:
			// The first and last lines of a closure also hold the call or go statement that takes it.
			if frame.Line == f.line(node.Pos()) || frame.Line == f.line(node.End()) {
				return false
			}
			s = scope{body: node.Body}
		case *ast.ForStmt, *ast.RangeStmt:
			s.loops = slices.Insert(s.loops, 0, node.(ast.Stmt))
		}
		return true
	})
	return s
}
