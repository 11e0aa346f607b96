package held

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// findLockTypes notes the types that are a program's own Mutex. Such a type has the name of one, or has Lock and Unlock
// methods around a Mutex that nothing else touches.
func (p *Program) findLockTypes(packages []*sourcePackage) {
	p.lockTypes = map[*types.TypeName]bool{}
	// usedElsewhere has the fields that code outside any Lock or Unlock method names.
	usedElsewhere := map[types.Object]bool{}
	for _, pkg := range packages {
		for _, file := range pkg.files {
			ast.Inspect(file, func(node ast.Node) bool {
				switch node := node.(type) {
				case *ast.FuncDecl:
					return node.Recv == nil || !isLockMethod(node.Name.Name)
				case *ast.SelectorExpr:
					if field, ok := p.info.Uses[node.Sel].(*types.Var); ok && isMutex(field.Type()) {
						usedElsewhere[field.Origin()] = true
					}
				}
				return true
			})
		}
	}
	for _, declared := range p.info.Defs {
		if name, ok := declared.(*types.TypeName); ok && onlyLocks(name, usedElsewhere) {
			p.lockTypes[name] = true
		}
	}
}

func onlyLocks(name *types.TypeName, usedElsewhere map[types.Object]bool) bool {
	named, isNamed := name.Type().(*types.Named)
	fields, isStruct := name.Type().Underlying().(*types.Struct)
	if !isNamed || !isStruct {
		return false
	}
	var methods []string
	for method := range named.Methods() {
		if signature := method.Signature(); signature.Params().Len() == 0 && signature.Results().Len() == 0 {
			methods = append(methods, method.Name())
		}
	}
	mutexes := slices.DeleteFunc(slices.Collect(fields.Fields()), func(field *types.Var) bool {
		return !isMutex(field.Type())
	})
	return slices.Contains(methods, "Lock") && slices.Contains(methods, "Unlock") &&
		len(mutexes) == 1 && !usedElsewhere[mutexes[0]]
}

func isLockMethod(name string) bool {
	kind := syncMethods[name]
	return kind == Lock || kind == RLock || kind == Unlock || kind == RUnlock
}

// typeName returns the name of a named type or of a pointer to one, and else nil.
func typeName(t types.Type) *types.TypeName {
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := types.Unalias(t).(*types.Named); ok {
		return named.Origin().Obj()
	}
	return nil
}

func isMutex(t types.Type) bool {
	name := typeName(t)
	return name != nil && fromSync(name) && strings.HasSuffix(name.Name(), "Mutex")
}

// wrapsLock reports whether a type is a program's own Mutex. Each variable of it is a lock of its own.
func (p *Program) wrapsLock(t types.Type) bool {
	name := typeName(t)
	return name != nil && (p.lockTypes[name] || strings.HasSuffix(name.Name(), "Mutex"))
}

// isLockOf reports whether a method locks or unlocks a program's own Mutex.
func (p *Program) isLockOf(method *types.Func) bool {
	receiver := method.Signature().Recv()
	return receiver != nil && p.wrapsLock(receiver.Type()) && isLockMethod(method.Name())
}

// ImplementsLock reports whether the place is inside a method that locks or unlocks a program's own Mutex.
func (at Place) ImplementsLock() bool { return at.Func != nil && at.Func.implementsLock }
