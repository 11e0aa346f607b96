package held

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// Private reports whether the operations come by their channel only from the call that makes it, through results,
// arguments and variables. It may be a field, but they never look its owner up, so they can't be on another call's.
func (p *Program) Private(ops []*Op) bool {
	for _, op := range ops {
		t := tracer{Program: p, channel: op.Object(), seen: map[ast.Expr]bool{}}
		if op.operand == nil || !t.fromMaker(op.Func, op.operand) {
			return false
		}
	}
	return true
}

// tracer follows a channel, or the struct that it is a field of, back to where it came from.
type tracer struct {
	*Program
	channel *Object
	seen    map[ast.Expr]bool
}

func (t tracer) fromMaker(f *Func, expr ast.Expr) bool {
	if t.seen[expr] {
		return true
	}
	t.seen[expr] = true
	switch expr := ast.Unparen(expr).(type) {
	case *ast.CompositeLit:
		return slices.ContainsFunc(t.channel.made, func(at Place) bool { return at.Func == f })
	case *ast.UnaryExpr:
		return expr.Op == token.AND && t.fromMaker(f, expr.X)
	case *ast.SelectorExpr:
		field, _ := t.info.Uses[expr.Sel].(*types.Var)
		if field == nil || t.objects[field.Origin()] == nil {
			return false
		}
		return t.objects[field.Origin()].find() == t.channel && t.fromMaker(f, expr.X)
	case *ast.CallExpr:
		i := slices.IndexFunc(f.calls, func(call *callSite) bool { return call.node == expr && !call.callback })
		return i >= 0 && all(f.calls[i].callees(), t.returnsIt)
	case *ast.Ident:
		return expr.Name == "nil" || t.variableHasIt(f, t.info.Uses[expr])
	}
	return false
}

// all is false for an empty list, which means that the code was not read.
func all[T any](list []T, test func(T) bool) bool {
	return len(list) > 0 && !slices.ContainsFunc(list, func(item T) bool { return !test(item) })
}

func (t tracer) returnsIt(f *Func) bool {
	var returns []*ast.ReturnStmt
	ast.Inspect(f.body, func(node ast.Node) bool {
		if statement, ok := node.(*ast.ReturnStmt); ok {
			returns = append(returns, statement)
		}
		return t.byNode[node] == nil
	})
	return all(returns, func(r *ast.ReturnStmt) bool { return len(r.Results) > 0 && t.fromMaker(f, r.Results[0]) })
}

func (t tracer) variableHasIt(f *Func, variable types.Object) bool {
	if variable == nil {
		return false
	}
	for variable.Pos() < f.node.Pos() || variable.Pos() >= f.node.End() {
		// Anybody may call a closure that is stored.
		if f.parent == nil || !all(f.callers, func(call *callSite) bool { return call.static == f }) {
			return false
		}
		f = f.parent
	}
	var sources []ast.Expr
	for node := range ast.Preorder(f.body) {
		assign, ok := node.(*ast.AssignStmt)
		if !ok {
			continue
		}
		for i, target := range assign.Lhs {
			if name, _ := target.(*ast.Ident); name == nil || t.info.ObjectOf(name) != variable {
				continue
			}
			if i >= len(assign.Rhs) {
				return false
			}
			sources = append(sources, assign.Rhs[i])
		}
	}
	assigned := all(sources, func(source ast.Expr) bool { return t.fromMaker(f, source) })
	if variable.Pos() >= f.body.Pos() {
		return assigned
	}
	return (assigned || len(sources) == 0) && t.callersPassIt(f, variable)
}

func (t tracer) callersPassIt(f *Func, variable types.Object) bool {
	i := slices.IndexFunc(fieldNames(f.signature.Params), func(name *ast.Ident) bool {
		return t.info.Defs[name] == variable
	})
	return !f.entry && all(f.callers, func(call *callSite) bool {
		if method, ok := call.node.Fun.(*ast.SelectorExpr); ok && variable.Name() == f.receiverName {
			return t.fromMaker(call.Func, method.X)
		}
		return 0 <= i && i < len(call.node.Args) && t.fromMaker(call.Func, call.node.Args[i])
	})
}
