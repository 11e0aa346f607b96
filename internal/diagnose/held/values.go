package held

import (
	"go/ast"
	"go/token"
	"go/types"
)

// value returns the object of an expression, and indexes what it does. A pointer is the same object as its target.
func (x *indexer) value(expr ast.Expr) *Object {
	switch expr := expr.(type) {
	case *ast.Ident:
		return x.named(x.info.ObjectOf(expr))
	case *ast.SelectorExpr:
		return x.selector(expr)
	case *ast.ParenExpr:
		return x.value(expr.X)
	case *ast.StarExpr:
		return x.value(expr.X)
	case *ast.SliceExpr:
		return x.value(expr.X)
	case *ast.UnaryExpr:
		operand := x.value(expr.X)
		if expr.Op != token.ARROW {
			return operand
		}
		x.record(Receive, operand, expr.X, expr, expr.OpPos)
		return operand.part(element)
	case *ast.BinaryExpr:
		x.value(expr.X)
		x.value(expr.Y)
	case *ast.IndexExpr:
		container := x.value(expr.X)
		if x.info.Types[expr.Index].IsType() {
			return container
		}
		merge(container.part("key"), x.value(expr.Index))
		return container.part(element)
	case *ast.IndexListExpr:
		return x.value(expr.X)
	case *ast.TypeAssertExpr:
		x.value(expr.X)
		return x.unknown()
	case *ast.CompositeLit:
		return x.literal(expr)
	case *ast.FuncLit:
		x.function(x.byNode[expr])
		return x.byNode[expr].value
	case *ast.CallExpr:
		return x.call(expr, callSite{}).part(result(0))
	}
	return nil
}

func (x *indexer) named(declared types.Object) *Object {
	function, ok := declared.(*types.Func)
	if !ok {
		return x.variable(declared)
	}
	function = function.Origin()
	if f := x.byDecl[function]; f != nil {
		return f.value
	}
	if x.objects[function] == nil {
		x.objects[function] = x.implementations(function)
	}
	return x.objects[function]
}

// implementations merges the methods that a call of an interface's method may run.
func (x *indexer) implementations(method *types.Func) *Object {
	object := x.newObject()
	if receiver := method.Signature().Recv(); receiver != nil && !fromSync(method) {
		wanted, _ := receiver.Type().Underlying().(*types.Interface)
		for _, candidate := range x.methods[method.Name()] {
			if f := x.byDecl[candidate]; f != nil && wanted != nil && hasMethods(candidate.Signature().Recv(), wanted) {
				merge(object, f.value)
			}
		}
	}
	if len(object.find().funcs) == 0 {
		object.escape()
	}
	return object
}

// hasMethods goes by names alone, since signatures may have types that were not read.
func hasMethods(receiver *types.Var, wanted *types.Interface) bool {
	if receiver == nil {
		return false
	}
	for method := range wanted.Methods() {
		if found, _, _ := types.LookupFieldOrMethod(receiver.Type(), true, method.Pkg(), method.Name()); found == nil {
			return false
		}
	}
	return true
}

// member resolves a selector. An unexported name that the package has only once needs no type.
func (x *indexer) member(expr *ast.SelectorExpr) types.Object {
	if found := x.info.Uses[expr.Sel]; found != nil {
		return found
	}
	if namesakes := x.members[types.Id(x.pkg, expr.Sel.Name)]; len(namesakes) == 1 && !expr.Sel.IsExported() {
		return namesakes[0]
	}
	return nil
}

// operand returns the object that a method is called on, which is a field if the method is promoted.
func (x *indexer) operand(expr *ast.SelectorExpr) *Object {
	object := x.value(expr.X)
	selection := x.info.Selections[expr]
	if selection == nil {
		return object
	}
	t := selection.Recv()
	for _, i := range selection.Index()[:len(selection.Index())-1] {
		if pointer, ok := t.Underlying().(*types.Pointer); ok {
			t = pointer.Elem()
		}
		fields, ok := t.Underlying().(*types.Struct)
		if !ok || x.wrapsLock(t) {
			break
		}
		object, t = x.variable(fields.Field(i)), fields.Field(i).Type()
	}
	return object
}

func (x *indexer) selector(expr *ast.SelectorExpr) *Object {
	member, operand := x.member(expr), x.operand(expr)
	if kind := syncMethods[expr.Sel.Name]; kind.gives() && fromSync(member) && operand != nil {
		bound := x.newObject()
		bound.method = &Op{Kind: kind, Text: types.ExprString(expr.X), object: operand}
		return bound
	}
	if member != nil && !fromSync(member) {
		if method, ok := member.(*types.Func); ok && x.byDecl[method.Origin()] != nil {
			merge(x.byDecl[method.Origin()].receiver, operand)
		}
		return x.named(member)
	}
	if operand == nil {
		operand = x.unknown()
	}
	field := operand.part(expr.Sel.Name)
	field.timer = field.timer || expr.Sel.Name == "C"
	field.escapes = field.escapes || member == nil
	return field
}

func (x *indexer) literal(literal *ast.CompositeLit) *Object {
	x.noteTransport(literal)
	object := x.newObject()
	var underlying types.Type = types.Typ[types.Invalid]
	if t := x.info.TypeOf(literal); t != nil {
		underlying = t.Underlying()
	}
	if pointer, ok := underlying.(*types.Pointer); ok {
		underlying = pointer.Elem().Underlying()
	}
	for i, item := range literal.Elts {
		var key ast.Expr
		if pair, ok := item.(*ast.KeyValueExpr); ok {
			key, item = pair.Key, pair.Value
		}
		value := x.value(item)
		switch underlying := underlying.(type) {
		case *types.Struct:
			var field types.Object
			if name, ok := key.(*ast.Ident); ok {
				field = x.info.Uses[name]
			} else if i < underlying.NumFields() {
				field = underlying.Field(i)
			}
			target := x.variable(field)
			if fromSync(field) {
				target = object.part(field.Name())
			}
			if merge(target, value); target == nil {
				value.escape()
			}
		case *types.Basic:
			value.escape()
		default:
			merge(object.part("key"), x.value(key))
			merge(object.part(element), value)
		}
	}
	return object
}
