// Package locks finds the calls that a function makes while it holds a sync.Mutex or sync.RWMutex.
package locks

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/schedscope/schedscope/internal/loops/code"
)

// A Mutex is a variable followed by the fields that lead from it to a mutex, embedded ones included.
type Mutex []*types.Var

// Field returns the field or variable that is the mutex. All values of a struct type share it.
func (m Mutex) Field() *types.Var { return m[len(m)-1] }

// Operation returns the mutex and the method's name if call is a method of a mutex that can be identified.
func Operation(pkg *code.Package, call *ast.CallExpr) (Mutex, string) {
	switch name := pkg.Callee(call); name {
	case "sync.Mutex.Lock", "sync.Mutex.Unlock",
		"sync.RWMutex.Lock", "sync.RWMutex.Unlock", "sync.RWMutex.RLock", "sync.RWMutex.RUnlock":
		if mutex := receiver(pkg, call); mutex != nil {
			return mutex, code.LastName(name)
		}
	}
	return nil, ""
}

// Acquisitions returns the package's calls of Lock and RLock on a mutex field or variable.
func Acquisitions(pkg *code.Package, field *types.Var) []*ast.CallExpr {
	var calls []*ast.CallExpr
	for _, file := range pkg.Files {
		for node := range ast.Preorder(file) {
			if call, ok := node.(*ast.CallExpr); ok {
				if mutex, method := Operation(pkg, call); (method == "Lock" || method == "RLock") && mutex.Field() == field {
					calls = append(calls, call)
				}
			}
		}
	}
	return calls
}

// receiver returns the path to the receiver of a method call, or nil.
func receiver(pkg *code.Package, call *ast.CallExpr) []*types.Var {
	selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	if !ok || pkg.TypesInfo.Selections[selector] == nil {
		return nil
	}
	index := pkg.TypesInfo.Selections[selector].Index()
	return withFields(pkg, selector.X, index[:len(index)-1])
}

// pathOf returns the variable and the fields that e names, or nil if it is anything else.
func pathOf(pkg *code.Package, e ast.Expr) []*types.Var {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if v := pkg.Var(e); v != nil {
			return []*types.Var{v}
		}
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return pathOf(pkg, e.X)
		}
	case *ast.SelectorExpr:
		if selection := pkg.TypesInfo.Selections[e]; selection != nil && selection.Kind() == types.FieldVal {
			return withFields(pkg, e.X, selection.Index())
		}
	}
	return nil
}

func withFields(pkg *code.Package, e ast.Expr, index []int) []*types.Var {
	path := pathOf(pkg, e)
	t := pkg.TypeOf(e)
	for _, i := range index {
		if pointer, ok := t.(*types.Pointer); ok {
			t = pointer.Elem().Underlying()
		}
		fields, ok := t.(*types.Struct)
		if !ok || path == nil {
			return nil
		}
		path = append(path, fields.Field(i).Origin())
		t = fields.Field(i).Type().Underlying()
	}
	return path
}

// under reports whether the mutex is reached through path.
func (m Mutex) under(path []*types.Var) bool {
	return len(path) > 0 && len(path) <= len(m) && slices.Equal(m[:len(path)], path)
}

// inCallee returns the mutex as the function that call calls would name it, or nil if it can't.
func (m Mutex) inCallee(pkg *code.Package, call *ast.CallExpr, callee *types.Signature) Mutex {
	if m == nil || m[0].Kind() == types.PackageVar {
		return m
	}
	through := func(argument []*types.Var, parameter *types.Var) bool {
		if parameter == nil || !m.under(argument) {
			return false
		}
		_, shared := parameter.Type().Underlying().(*types.Pointer)
		return shared
	}
	if path := receiver(pkg, call); through(path, callee.Recv()) {
		return slices.Concat(Mutex{callee.Recv()}, m[len(path):])
	}
	for i, argument := range call.Args[:min(len(call.Args), callee.Params().Len())] {
		if path := pathOf(pkg, argument); through(path, callee.Params().At(i)) {
			return slices.Concat(Mutex{callee.Params().At(i)}, m[len(path):])
		}
	}
	return nil
}
