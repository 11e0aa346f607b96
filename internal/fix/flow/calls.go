package flow

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"
)

// Targets lists the followed functions that calling e may run. It sees through interfaces, and through
// variables that hold a function.
func (p *Program) Targets(e ast.Expr) []ast.Node { return p.targets(e, map[types.Object]bool{}) }

func (p *Program) targets(e ast.Expr, seen map[types.Object]bool) (functions []ast.Node) {
	switch e := ast.Unparen(e).(type) {
	case *ast.FuncLit:
		return []ast.Node{e}
	case *ast.IndexExpr:
		return p.targets(e.X, seen)
	case *ast.IndexListExpr:
		return p.targets(e.X, seen)
	}
	switch object := p.Object(e).(type) {
	case *types.Func:
		for _, function := range append(p.alike(object), object) {
			if _, body := Parts(p.parents[p.Declaration(function)]); body != nil {
				functions = append(functions, p.parents[p.Declaration(function)])
			}
		}
	case *types.Var:
		if seen[object] || object.Kind() == types.ParamVar {
			return nil
		}
		seen[object] = true
		for _, written := range p.assigned(object) {
			functions = append(functions, p.targets(written.expr, seen)...)
		}
	}
	return functions
}

// alike pairs an interface's method with those that implement it, in either direction.
func (p *Program) alike(method *types.Func) (others []*types.Func) {
	if method.Signature().Recv() == nil {
		return nil
	}
	for _, other := range p.methods[method.Name()] {
		if implements(other, method) || implements(method, other) {
			others = append(others, other)
		}
	}
	return others
}

func implements(concrete, abstract *types.Func) bool {
	receiver := concrete.Signature().Recv().Type()
	wanted, ok := abstract.Signature().Recv().Type().Underlying().(*types.Interface)
	if !ok || types.IsInterface(receiver) {
		return false
	}
	return types.Implements(receiver, wanted) || types.Implements(types.NewPointer(receiver), wanted)
}

// Callers lists the calls of a function. Escapes is set if it is also used as a value, so that there may be others.
func (p *Program) Callers(function ast.Node) (calls []*ast.CallExpr, escapes bool) {
	var pending []ast.Expr
	switch function := function.(type) {
	case *ast.FuncLit:
		pending = []ast.Expr{function}
	case *ast.FuncDecl:
		declared := p.Object(function.Name).(*types.Func)
		for _, object := range append(p.alike(declared), declared) {
			pending = append(pending, p.Uses(object)...)
		}
	}
	seen := map[types.Object]bool{}
	for i := 0; i < len(pending); i++ {
		use := pending[i]
		switch parent := p.parents[use].(type) {
		case *ast.ParenExpr, *ast.IndexExpr, *ast.IndexListExpr:
			pending = append(pending, parent.(ast.Expr))
		case *ast.CallExpr:
			if parent.Fun == use {
				calls = append(calls, parent)
			} else {
				escapes = true
			}
		case *ast.AssignStmt:
			at := slices.Index(parent.Rhs, use)
			if at < 0 {
				continue
			}
			if holder := p.Object(parent.Lhs[at]); holder == nil {
				escapes = true
			} else if !seen[holder] {
				seen[holder] = true
				pending = append(pending, p.Uses(holder)...)
			}
		default:
			escapes = true
		}
	}
	return calls, escapes
}

// Parameter returns the function that declares v as a parameter, and its index. The function is nil for another variable.
func (p *Program) Parameter(v types.Object) (function ast.Node, index int) {
	name := p.Declaration(v)
	if name == nil {
		return nil, 0
	}
	function = p.Function(name)
	if index = slices.Index(Parameters(function), name); index < 0 {
		return nil, 0
	}
	return function, index
}

// Parameters has nil for each that has no name.
func Parameters(function ast.Node) (names []*ast.Ident) {
	signature, _ := Parts(function)
	if signature == nil {
		return nil
	}
	for _, field := range signature.Params.List {
		if names = append(names, field.Names...); len(field.Names) == 0 {
			names = append(names, nil)
		}
	}
	return names
}

// Receiver is the x of a call x.Method(), or nil.
func (p *Program) Receiver(call *ast.CallExpr) ast.Expr {
	if selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && p.Info.Selections[selector] != nil {
		return selector.X
	}
	return nil
}

// Called is the function or method that a call names, or nil.
func (p *Program) Called(call *ast.CallExpr) *types.Func {
	function, _ := typeutil.Callee(p.Info, call).(*types.Func)
	return function
}

// Reached lists the followed functions that code in root calls, through at most depth calls.
func (p *Program) Reached(root ast.Node, depth int) (functions []ast.Node) {
	seen := map[ast.Node]bool{}
	for level := []ast.Node{root}; depth > 0; depth-- {
		known := len(functions)
		for _, node := range level {
			for _, callee := range p.calledIn(node) {
				if !seen[callee] {
					seen[callee] = true
					functions = append(functions, callee)
				}
			}
		}
		level = functions[known:]
	}
	return functions
}

func (p *Program) calledIn(code ast.Node) []ast.Node {
	functions, known := p.callees[code]
	if !known {
		for call := range Inside[*ast.CallExpr](code) {
			functions = append(functions, p.Targets(call.Fun)...)
		}
		p.callees[code] = functions
	}
	return functions
}
