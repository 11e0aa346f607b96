package code

import (
	"errors"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"path"
	"strings"
	"time"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"
)

// FromFile returns a Package for one parsed file, whose imports and sibling files may be missing.
// What the file itself declares has types. Everything else is resolved by name.
func FromFile(fset *token.FileSet, file *ast.File) *Package {
	info := &types.Info{
		Types:      map[ast.Expr]types.TypeAndValue{},
		Defs:       map[*ast.Ident]types.Object{},
		Uses:       map[*ast.Ident]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{},
	}
	files := []*ast.File{file}
	config := types.Config{Importer: durationsOnly{}, FakeImportC: true, Error: func(error) {}}
	pkg, _ := config.Check(file.Name.Name, fset, files, info) // errors are expected
	pass := &analysis.Pass{Fset: fset, Files: files, Pkg: pkg, TypesInfo: info}
	return &Package{Pass: pass, root: inspector.New(files).Root(), byName: true}
}

// durationsOnly imports time.Duration and its constants, so that the length of a sleep is known.
type durationsOnly struct{}

func (durationsOnly) Import(importPath string) (*types.Package, error) {
	if importPath != "time" {
		return types.NewPackage(importPath, path.Base(importPath)), errors.ErrUnsupported
	}
	pkg := types.NewPackage("time", "time")
	name := types.NewTypeName(token.NoPos, pkg, "Duration", nil)
	duration := types.NewNamed(name, types.Typ[types.Int64], nil)
	pkg.Scope().Insert(name)
	for unit, value := range map[string]time.Duration{
		"Nanosecond": time.Nanosecond, "Microsecond": time.Microsecond, "Millisecond": time.Millisecond,
		"Second": time.Second, "Minute": time.Minute, "Hour": time.Hour,
	} {
		pkg.Scope().Insert(types.NewConst(token.NoPos, pkg, unit, duration, constant.MakeInt64(int64(value))))
	}
	pkg.MarkComplete()
	return pkg, nil
}

// usualMethods gives the standard type that a method most likely belongs to, and its number of arguments.
var usualMethods = map[string]struct {
	receiver string
	args     int
}{
	"Lock": {"sync.Mutex", 0}, "Unlock": {"sync.Mutex", 0}, "TryLock": {"sync.Mutex", 0},
	"RLock": {"sync.RWMutex", 0}, "RUnlock": {"sync.RWMutex", 0}, "TryRLock": {"sync.RWMutex", 0},
	"Wait": {"sync.WaitGroup", 0},
	"Load": {"sync/atomic.Value", 0}, "Store": {"sync/atomic.Value", 1}, "Swap": {"sync/atomic.Value", 1},
	"CompareAndSwap": {"sync/atomic.Value", 2}, "Add": {"sync/atomic.Int64", 1},
	"Err": {"context.Context", 0}, "Done": {"context.Context", 0},
	"Before": {"time.Time", 1}, "After": {"time.Time", 1}, "Sub": {"time.Time", 1},
}

// calleeByName guesses the callee of a call that has no type.
func (p *Package) calleeByName(call *ast.CallExpr) string {
	selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	if !ok {
		return ""
	}
	name := selector.Sel.Name
	if id, ok := selector.X.(*ast.Ident); ok {
		if imported, ok := p.TypesInfo.Uses[id].(*types.PkgName); ok {
			return imported.Imported().Path() + "." + name
		}
	}
	if method, ok := usualMethods[name]; ok && len(call.Args) == method.args {
		return method.receiver + "." + name
	}
	return ""
}

// TypeOf returns the underlying type of e, which is types.Invalid if it is unknown.
func (p *Package) TypeOf(e ast.Expr) types.Type {
	if t := p.TypesInfo.TypeOf(e); t != nil {
		return t.Underlying()
	}
	return types.Typ[types.Invalid]
}

// Untyped reports whether the type of e is unknown.
func (p *Package) Untyped(e ast.Expr) bool { return p.TypeOf(e) == types.Typ[types.Invalid] }

// IsError reports whether e is an error: by its type, or failing that by its name.
func (p *Package) IsError(e ast.Expr) bool {
	if p.Untyped(e) {
		name := strings.ToLower(strings.TrimSuffix(types.ExprString(e), "()"))
		return strings.HasSuffix(name, "err") || strings.HasPrefix(name, "err")
	}
	return types.Identical(p.TypesInfo.TypeOf(e), types.Universe.Lookup("error").Type())
}

// IsNil reports whether e is the predeclared nil.
func (p *Package) IsNil(e ast.Expr) bool {
	id, ok := ast.Unparen(e).(*ast.Ident)
	return ok && id.Name == "nil"
}
