// Package flow holds a program's typed syntax, and follows values back to where they are written.
package flow

import (
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/packages"

	"github.com/schedscope/schedscope/internal/sys/patch"
)

// Config says what to load.
type Config struct {
	Dir      string // where the go command runs
	Patterns []string
	Tags     string
	Env      []string // nil for our own
	// Tests loads the test binary of the one package named.
	Tests   bool
	Overlay map[string][]byte
	// Root is the directory that holds all the code that may be changed.
	Root string
	// Libraries are directories whose code is followed too, but never changed.
	Libraries []string
}

// Program is the user's packages, and the libraries that were asked for.
type Program struct {
	Fset *token.FileSet
	// Info covers all of Files.
	Info  *types.Info
	Files []*File

	modules map[*types.Package]string // the directory of each library's module
	files   map[*token.File]*File
	parents map[ast.Node]ast.Node
	// mentions has each object's declaration and uses.
	mentions map[types.Object][]*ast.Ident
	methods  map[string][]*types.Func // by name, those of interfaces too
	unkeyed  map[types.Object][]value

	// These remember answers.
	origins map[ast.Expr][]Origin
	callees map[ast.Node][]ast.Node
}

// File is one file with its functions' bodies.
type File struct {
	*patch.Source
	Syntax  *ast.File
	Package *packages.Package
	// Editable is false for libraries, and for generated and cgo files.
	Editable bool
}

// Load type-checks from source, so that it needs no build. Other packages' function bodies are dropped, to save time.
func Load(ctx context.Context, config Config) (*Program, error) {
	var flags []string
	if config.Tags != "" { // an empty -tags would override GOFLAGS
		flags = []string{"-tags=" + config.Tags}
	}
	reader := &reader{config: config, texts: map[*ast.File][]byte{}}
	fset := token.NewFileSet()
	roots, err := packages.Load(&packages.Config{
		Context: ctx, Mode: packages.LoadAllSyntax | packages.NeedModule, Dir: config.Dir, Env: config.Env,
		BuildFlags: flags, Tests: config.Tests, Overlay: config.Overlay, Fset: fset, ParseFile: reader.parse,
	}, config.Patterns...)
	if err != nil {
		return nil, fmt.Errorf("can't load the source: %w", err)
	}
	if config.Tests {
		roots = slices.DeleteFunc(roots, func(pkg *packages.Package) bool { return !strings.HasSuffix(pkg.ID, ".test") })
	}
	p := newProgram(fset)
	for pkg := range packages.Postorder(roots) {
		if err := p.add(pkg, reader); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// reader parses files, and keeps the text of those that are followed.
type reader struct {
	config Config
	mutex  sync.Mutex
	texts  map[*ast.File][]byte
}

func (r *reader) parse(fset *token.FileSet, name string, text []byte) (*ast.File, error) {
	if !r.config.follows(name) {
		file, err := parser.ParseFile(fset, name, text, parser.SkipObjectResolution)
		if file != nil {
			dropBodies(file)
		}
		return file, err
	}
	file, err := parser.ParseFile(fset, name, text, parser.SkipObjectResolution|parser.ParseComments)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.texts[file] = text
	return file, err
}

func dropBodies(file *ast.File) {
	for _, decl := range file.Decls {
		if function, ok := decl.(*ast.FuncDecl); ok {
			function.Body = nil
		}
	}
}

func (c Config) follows(name string) bool {
	return c.owns(name) || slices.ContainsFunc(c.Libraries, func(dir string) bool { return inside(dir, name) })
}

// owns leaves out vendored modules, and a module cache that is kept in the tree.
func (c Config) owns(name string) bool {
	path := filepath.ToSlash(strings.TrimPrefix(name, c.Root))
	return inside(c.Root, name) && !strings.Contains(path, "/vendor/") && !strings.Contains(path, "@v")
}

func inside(dir, name string) bool {
	path, err := filepath.Rel(dir, name)
	return err == nil && filepath.IsLocal(path)
}

func newProgram(fset *token.FileSet) *Program {
	return &Program{
		Fset: fset,
		Info: &types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Selections: map[*ast.SelectorExpr]*types.Selection{},
			Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
			Implicits: map[ast.Node]types.Object{},
		},
		modules: map[*types.Package]string{}, files: map[*token.File]*File{}, parents: map[ast.Node]ast.Node{},
		mentions: map[types.Object][]*ast.Ident{}, methods: map[string][]*types.Func{},
		unkeyed: map[types.Object][]value{}, origins: map[ast.Expr][]Origin{}, callees: map[ast.Node][]ast.Node{},
	}
}

func (p *Program) add(pkg *packages.Package, from *reader) error {
	followed := slices.DeleteFunc(slices.Clone(pkg.Syntax), func(file *ast.File) bool { return from.texts[file] == nil })
	if len(followed) == 0 {
		if pkg.Module != nil && len(pkg.GoFiles) > 0 {
			p.modules[pkg.Types] = moduleDir(pkg)
		}
		return nil
	}
	// What cgo makes of a file lies in the build cache, so it has lost its bodies, and its imports look unused.
	if len(pkg.Errors) > 0 && len(followed) == len(pkg.Syntax) {
		return fmt.Errorf("can't load the source: %w", pkg.Errors[0])
	}
	pkg.IllTyped = false // it was set for the errors of packages without bodies
	maps.Copy(p.Info.Types, pkg.TypesInfo.Types)
	maps.Copy(p.Info.Selections, pkg.TypesInfo.Selections)
	maps.Copy(p.Info.Defs, pkg.TypesInfo.Defs)
	maps.Copy(p.Info.Uses, pkg.TypesInfo.Uses)
	maps.Copy(p.Info.Implicits, pkg.TypesInfo.Implicits)
	for _, syntax := range followed {
		position := p.Fset.File(syntax.FileStart)
		file := &File{
			Source: &patch.Source{Name: position.Name(), Text: from.texts[syntax]}, Syntax: syntax, Package: pkg,
			Editable: from.config.owns(position.Name()) && !ast.IsGenerated(syntax),
		}
		p.Files, p.files[position] = append(p.Files, file), file
		p.index(syntax)
	}
	return nil
}

// moduleDir goes up from the package, since a vendored module has no Dir.
func moduleDir(pkg *packages.Package) string {
	below := filepath.FromSlash(strings.TrimPrefix(pkg.PkgPath, pkg.Module.Path))
	return strings.TrimSuffix(filepath.Dir(pkg.GoFiles[0]), below)
}

func (p *Program) index(file *ast.File) {
	ast.PreorderStack(file, nil, func(node ast.Node, stack []ast.Node) bool {
		if len(stack) > 0 {
			p.parents[node] = stack[len(stack)-1]
		}
		if literal, ok := node.(*ast.CompositeLit); ok {
			p.indexUnkeyed(literal)
		}
		name, ok := node.(*ast.Ident)
		if !ok {
			return true
		}
		object := p.Object(name)
		if object == nil {
			return true
		}
		if method, ok := object.(*types.Func); ok && method.Signature().Recv() != nil && p.mentions[object] == nil {
			p.methods[name.Name] = append(p.methods[name.Name], method)
		}
		p.mentions[object] = append(p.mentions[object], name)
		return true
	})
}

// LibraryOf returns the directory of the module that declares object, or "" if that is followed already or standard.
func (p *Program) LibraryOf(object types.Object) string { return p.modules[object.Pkg()] }

// LibraryAt is LibraryOf for a file.
func (p *Program) LibraryAt(name string) (longest string) {
	for _, dir := range p.modules {
		if inside(dir, name) && len(dir) > len(longest) {
			longest = dir
		}
	}
	return longest
}
