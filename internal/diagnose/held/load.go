package held

import (
	"errors"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// maxSource bounds the bytes that are read beyond the packages on the stacks, to a few seconds' work.
const maxSource = 16 << 20

// syncSource declares as much of package sync as it takes to resolve embedded locks.
const syncSource = `package sync
type Locker interface{ Lock(); Unlock() }
type Mutex struct{}
func (*Mutex) Lock(); func (*Mutex) Unlock(); func (*Mutex) TryLock() bool
type RWMutex struct{}
func (*RWMutex) Lock(); func (*RWMutex) Unlock(); func (*RWMutex) TryLock() bool
func (*RWMutex) RLock(); func (*RWMutex) RUnlock(); func (*RWMutex) TryRLock() bool
type WaitGroup struct{}
func (*WaitGroup) Add(int); func (*WaitGroup) Done(); func (*WaitGroup) Wait(); func (*WaitGroup) Go(func())
type Cond struct{ L Locker }
func (*Cond) Wait(); func (*Cond) Signal(); func (*Cond) Broadcast()
func NewCond(Locker) *Cond`

type sourcePackage struct {
	path  string
	files []*ast.File
	types *types.Package
	begun bool
}

type loader struct {
	*Program
	onStacks map[string]bool
	packages []*sourcePackage
	byPath   map[string]*sourcePackage
	read     int64
}

// Load reads the packages of the files that the stacks name, and then the rest of the tree under root.
// Root may be "", to read no more. Overlay has the text that files were built with in place of their own.
func Load(files []string, root string, overlay map[string][]byte) *Program {
	l := &loader{onStacks: map[string]bool{}, byPath: map[string]*sourcePackage{}, Program: &Program{
		root: root, overlay: overlay, fset: token.NewFileSet(),
		info: &types.Info{
			Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
			Selections: map[*ast.SelectorExpr]*types.Selection{}, Types: map[ast.Expr]types.TypeAndValue{},
		},
		byFile: map[string][]*Func{}, byNode: map[ast.Node]*Func{}, byDecl: map[types.Object]*Func{},
		objects: map[types.Object]*Object{}, reaches: map[reachKey]*Reach{},
	}}
	dirs := map[string]bool{}
	for _, file := range files {
		l.onStacks[file], dirs[filepath.Dir(file)] = true, true
	}
	for _, dir := range slices.Sorted(maps.Keys(dirs)) {
		l.readDir(dir, root)
	}
	l.read = 0
	for _, dir := range packageDirs(root) {
		l.Partial = l.read > maxSource
		if !dirs[dir] && !l.Partial {
			l.readDir(dir, root)
		}
	}
	syncFile, _ := parser.ParseFile(l.fset, "sync.go", syncSource, parser.SkipObjectResolution)
	l.byPath["sync"] = &sourcePackage{path: "sync", files: []*ast.File{syncFile}}
	for _, pkg := range l.packages {
		l.check(pkg)
	}
	l.index(l.packages)
	return l.Program
}

func packageDirs(root string) (dirs []string) {
	if root == "" {
		return nil
	}
	_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return nil
		}
		base := entry.Name()
		if name != root &&
			(base[0] == '.' || base[0] == '_' || slices.Contains([]string{"testdata", "vendor", "node_modules"}, base)) {
			return fs.SkipDir
		}
		dirs = append(dirs, name)
		return nil
	})
	return dirs
}

// readDir leaves out other programs, and tests unless the stacks are of one.
func (l *loader) readDir(dir, root string) {
	entries, _ := os.ReadDir(dir)
	var named, tested bool
	for _, entry := range entries {
		if l.onStacks[filepath.Join(dir, entry.Name())] {
			named, tested = true, tested || strings.HasSuffix(entry.Name(), "_test.go")
		}
	}
	byName := map[string]*sourcePackage{}
	for _, entry := range entries {
		name := filepath.Join(dir, entry.Name())
		if !entry.Type().IsRegular() && !l.onStacks[name] || filepath.Ext(name) != ".go" ||
			strings.HasSuffix(name, "_test.go") && !tested {
			continue
		}
		if matches, _ := build.Default.MatchFile(dir, entry.Name()); !matches && !l.onStacks[name] {
			continue
		}
		text, err := l.readFile(name)
		if err != nil {
			continue
		}
		file, err := parser.ParseFile(l.fset, name, text, parser.SkipObjectResolution)
		if err != nil || file.Name.Name == "main" && !named {
			continue
		}
		l.read += int64(file.FileEnd - file.FileStart)
		pkg := byName[file.Name.Name]
		if pkg == nil {
			pkg = &sourcePackage{path: importPath(dir, root)}
			byName[file.Name.Name], l.packages = pkg, append(l.packages, pkg)
			if file.Name.Name != "main" && !strings.HasSuffix(file.Name.Name, "_test") {
				l.byPath[pkg.path] = pkg
			}
		}
		pkg.files = append(pkg.files, file)
	}
}

// importPath goes by the nearest go.mod. With none, it returns the end of the path, from a slash on.
func importPath(dir, root string) string {
	if _, vendored, ok := strings.Cut(filepath.ToSlash(dir), "/vendor/"); ok {
		return vendored
	}
	for top := dir; top != filepath.Dir(top); top = filepath.Dir(top) {
		rest := filepath.ToSlash(strings.TrimPrefix(dir, top))
		if text, err := os.ReadFile(filepath.Join(top, "go.mod")); err == nil {
			return modfile.ModulePath(text) + rest
		}
		if top == root && rest != "" {
			return rest
		}
	}
	return "/" + filepath.Base(dir)
}

var errNotRead = errors.New("the package was not read")

// Import implements types.Importer.
func (l *loader) Import(name string) (*types.Package, error) {
	pkg := l.byPath[name]
	for end := name; pkg == nil && strings.Contains(end, "/"); {
		_, end, _ = strings.Cut(end, "/")
		pkg = l.byPath[path.Join("/", end)]
	}
	if pkg == nil || l.check(pkg) == nil {
		return nil, errNotRead
	}
	return pkg.types, nil
}

// check returns nil inside a cycle of imports.
func (l *loader) check(pkg *sourcePackage) *types.Package {
	if !pkg.begun {
		pkg.begun = true
		config := types.Config{Importer: l, FakeImportC: true, Error: func(error) {}}
		pkg.types, _ = config.Check(pkg.path, l.fset, pkg.files, l.info)
	}
	return pkg.types
}
