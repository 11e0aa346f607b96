package held

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

// indexer finds the functions, merges the objects, and lists the operations and calls.
type indexer struct {
	*Program
	in      *Func // nil in a package's variable declarations
	pkg     *types.Package
	usesWeb bool
	choice  *ast.SelectStmt
	methods map[string][]*types.Func
	// members has the fields and methods by name, for a selector whose operand has a type that was not read.
	members map[string][]types.Object
	all     []*Object
}

func (p *Program) index(packages []*sourcePackage) {
	x := &indexer{Program: p, methods: map[string][]*types.Func{}, members: map[string][]types.Object{}}
	for _, pkg := range packages {
		for _, file := range pkg.files {
			x.declare(pkg, file)
		}
	}
	for _, pkg := range packages {
		for _, file := range pkg.files {
			x.pkg = pkg.types
			x.usesWeb = slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"net/http"` })
			for _, decl := range file.Decls {
				x.declaration(decl)
			}
		}
	}
	x.finish()
}

// declare lists a file's functions, the outer before the inner, and names the fields of its types.
func (x *indexer) declare(pkg *sourcePackage, file *ast.File) {
	prefix := pkg.path + "."
	if file.Name.Name == "main" || strings.HasPrefix(prefix, "/") {
		prefix = file.Name.Name + "."
	}
	name := x.fset.PositionFor(file.Pos(), false).Filename
	ast.PreorderStack(file, nil, func(node ast.Node, outer []ast.Node) bool {
		f := &Func{Name: prefix + "init", File: name, node: node}
		switch node := node.(type) {
		case *ast.TypeSpec:
			x.nameFields(node)
			return true
		case *ast.FuncDecl:
			f.Name, f.signature, f.body, f.exported = prefix+receiverName(node)+node.Name.Name, node.Type, node.Body, node.Name.IsExported()
			object, _ := x.info.Defs[node.Name].(*types.Func)
			if object != nil && node.Body != nil {
				x.byDecl[object] = f
			}
			if object != nil && node.Recv != nil {
				x.methods[object.Name()] = append(x.methods[object.Name()], object)
				x.members[object.Id()] = append(x.members[object.Id()], object)
			}
		case *ast.FuncLit:
			f.signature, f.body, f.depth = node.Type, node.Body, 1
			for _, around := range outer {
				if parent := x.byNode[around]; parent != nil {
					f.Name, f.parent, f.depth = parent.Name, parent, parent.depth+1
				}
			}
		}
		if f.body != nil {
			f.from, f.to = x.line(node.Pos()), x.line(node.End())
			x.bind(f)
			x.funcs, x.byFile[name], x.byNode[node] = append(x.funcs, f), append(x.byFile[name], f), f
		}
		return true
	})
}

func receiverName(decl *ast.FuncDecl) string {
	if decl.Recv == nil || len(decl.Recv.List) == 0 {
		return ""
	}
	name, _, _ := strings.Cut(types.ExprString(decl.Recv.List[0].Type), "[")
	if strings.HasPrefix(name, "*") {
		return "(" + name + ")."
	}
	return name + "."
}

func (x *indexer) nameFields(spec *ast.TypeSpec) {
	if x.info.Defs[spec.Name] == nil {
		return
	}
	if fields, ok := x.info.Defs[spec.Name].Type().Underlying().(*types.Struct); ok {
		for field := range fields.Fields() {
			x.members[field.Id()] = append(x.members[field.Id()], field)
			if object := x.variable(field); object != nil {
				object.name = spec.Name.Name + "." + field.Name()
			}
		}
	}
}

func parameter(i int) string { return "parameter " + strconv.Itoa(i) }
func result(i int) string    { return "result " + strconv.Itoa(i) }

// bind makes a function's parameters and results parts of its value.
func (x *indexer) bind(f *Func) {
	f.value = x.newObject()
	f.value.funcs = []*Func{f}
	for i, name := range fieldNames(f.signature.Params) {
		merge(f.value.part(parameter(i)), x.variable(x.info.Defs[name]))
	}
	for i, name := range fieldNames(f.signature.Results) {
		merge(f.value.part(result(i)), x.variable(x.info.Defs[name]))
	}
	if decl, ok := f.node.(*ast.FuncDecl); ok {
		for _, name := range fieldNames(decl.Recv) {
			f.receiver, f.receiverName = x.variable(x.info.Defs[name]), name.Name
		}
	}
}

func fieldNames(list *ast.FieldList) (names []*ast.Ident) {
	if list != nil {
		for _, field := range list.List {
			names = append(names, field.Names...)
		}
	}
	return names
}

func (x *indexer) newObject() *Object {
	x.all = append(x.all, &Object{})
	return x.all[len(x.all)-1]
}

func (x *indexer) unknown() *Object {
	object := x.newObject()
	object.escapes = true
	return object
}

// variable returns nil for a value that can be neither a lock, a channel nor a function, nor contain one as an element.
func (x *indexer) variable(declared types.Object) *Object {
	v, ok := declared.(*types.Var)
	if !ok || !worthFollowing(v.Type()) {
		return nil
	}
	v = v.Origin()
	if x.objects[v] == nil {
		object := x.newObject()
		object.name, object.shared = v.Name(), v.IsField() || v.Pkg() != nil && v.Parent() == v.Pkg().Scope()
		x.objects[v] = object
	}
	return x.objects[v].find()
}

func worthFollowing(t types.Type) bool {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := types.Unalias(t).(*types.Named); ok && fromSync(named.Obj()) || wrapsLock(t) {
		return true
	}
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return t.Kind() == types.Invalid
	case *types.Struct:
		return false
	case *types.Interface:
		return !t.Empty() && t != types.Universe.Lookup("error").Type().Underlying()
	}
	return true
}

// wrapsLock reports whether a type is a program's own Mutex. Each variable of it is a lock of its own.
func wrapsLock(t types.Type) bool {
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	named, ok := types.Unalias(t).(*types.Named)
	return ok && strings.HasSuffix(named.Obj().Name(), "Mutex")
}

func fromSync(object types.Object) bool {
	return object != nil && object.Pkg() != nil && object.Pkg().Path() == "sync"
}

func (x *indexer) declaration(decl ast.Decl) {
	if f := x.byNode[decl]; f != nil {
		x.function(f)
	} else if variables, ok := decl.(*ast.GenDecl); ok {
		x.statement(variables)
	}
}

func (x *indexer) function(f *Func) {
	outer, choice := x.in, x.choice
	x.in, x.choice = f, nil
	x.statement(f.body)
	x.in, x.choice = outer, choice
}

func (x *indexer) here(pos token.Pos) Place { return Place{x.in, x.line(pos)} }

func (x *indexer) statement(root ast.Node) {
	ast.Inspect(root, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.TypeSpec:
		case *ast.ValueSpec:
			x.valueSpec(node)
		case *ast.AssignStmt:
			x.assign(node.Lhs, node.Rhs)
		case *ast.ReturnStmt:
			for i, value := range x.values(node.Results, x.in.signature.Results.NumFields()) {
				merge(x.in.value.part(result(i)), value)
			}
		case *ast.SendStmt:
			channel := x.value(node.Chan)
			merge(channel.part(element), x.value(node.Value))
			x.record(Send, channel, node.Chan, node, node.Arrow)
		case *ast.ExprStmt:
			x.value(node.X)
			if op := x.lastOp(ast.Unparen(node.X)); op != nil {
				op.discards = true
			}
		case *ast.GoStmt:
			x.call(node.Call, callSite{spawns: true})
		case *ast.DeferStmt:
			x.call(node.Call, callSite{defers: true})
			if op := x.lastOp(node.Call); op != nil {
				op.deferred = true
			}
		case *ast.SelectStmt:
			x.selectStatement(node)
		case *ast.RangeStmt:
			x.rangeStatement(node)
		case *ast.ForStmt:
			x.in.loops = append(x.in.loops, node)
			return true
		case ast.Expr:
			x.value(node)
		default:
			return true
		}
		return false
	})
}

func (x *indexer) lastOp(node ast.Node) *Op {
	if len(x.ops) > 0 && x.ops[len(x.ops)-1].node == node {
		return x.ops[len(x.ops)-1]
	}
	return nil
}

func (x *indexer) valueSpec(spec *ast.ValueSpec) {
	var names []ast.Expr
	for _, name := range spec.Names {
		names = append(names, name)
		if object := x.variable(x.info.Defs[name]); object != nil && len(spec.Values) == 0 && x.in != nil {
			object.declared = append(object.declared, x.here(name.Pos()))
		}
	}
	x.assign(names, spec.Values)
}

func (x *indexer) assign(targets, sources []ast.Expr) {
	for i, value := range x.values(sources, len(targets)) {
		if i >= len(targets) {
			break
		}
		target := x.value(targets[i])
		if target == nil && !isBlank(targets[i]) {
			value.escape()
		}
		merge(target, value)
		name, _ := targets[i].(*ast.Ident)
		if target != nil && x.info.Defs[name] != nil && x.in != nil && isNew(sources[min(i, len(sources)-1)]) {
			target.find().declared = append(target.find().declared, x.here(name.Pos()))
		}
	}
	if len(sources) == 1 && len(targets) > 0 {
		x.takeConnection(targets, sources[0])
	}
}

func isBlank(expr ast.Expr) bool {
	name, ok := expr.(*ast.Ident)
	return ok && name.Name == "_"
}

func isNew(expr ast.Expr) bool {
	switch expr := expr.(type) {
	case *ast.UnaryExpr:
		return expr.Op == token.AND && isNew(expr.X)
	case *ast.CallExpr, *ast.CompositeLit:
		return true
	}
	return false
}

// values spreads a single call over as many results as are wanted.
func (x *indexer) values(exprs []ast.Expr, wanted int) (values []*Object) {
	if len(exprs) == 1 && wanted > 1 {
		if call, ok := ast.Unparen(exprs[0]).(*ast.CallExpr); ok {
			callee := x.call(call, callSite{})
			for i := range wanted {
				values = append(values, callee.part(result(i)))
			}
			return values
		}
	}
	for _, expr := range exprs {
		values = append(values, x.value(expr))
	}
	return values
}

func (x *indexer) selectStatement(choice *ast.SelectStmt) {
	for _, clause := range choice.Body.List {
		clause := clause.(*ast.CommClause)
		if clause.Comm != nil {
			x.choice = choice
			x.statement(clause.Comm)
			x.choice = nil
		}
		x.statement(&ast.BlockStmt{List: clause.Body})
	}
}

func (x *indexer) rangeStatement(loop *ast.RangeStmt) {
	x.in.loops = append(x.in.loops, loop)
	over, item := x.value(loop.X), loop.Value
	var isChannel bool
	if t := x.info.TypeOf(loop.X); t != nil {
		_, isChannel = t.Underlying().(*types.Chan)
	}
	if isChannel || over != nil && over.find().timer {
		item = loop.Key
		x.record(Receive, over, loop.X, loop, loop.For).ranges = true
	} else {
		merge(over.part("key"), x.value(loop.Key))
	}
	merge(over.part(element), x.value(item))
	x.statement(loop.Body)
}

func (x *indexer) record(kind Kind, object *Object, operand ast.Expr, node ast.Node, pos token.Pos) *Op {
	if object == nil {
		object = x.unknown()
	}
	op := &Op{Kind: kind, Place: x.here(pos), Text: types.ExprString(operand), object: object, node: node}
	if kind == Send || kind == Receive {
		op.choice = x.choice
	}
	if x.in != nil {
		x.in.ops, x.ops = append(x.in.ops, op), append(x.ops, op)
	}
	return op
}

// finish draws the conclusions that need all objects to be merged.
func (x *indexer) finish() {
	for _, f := range x.funcs {
		for _, call := range f.calls {
			for _, callee := range call.callees() {
				callee.callers = append(callee.callers, call)
			}
			if call.static == nil && call.value.find().method != nil {
				op := *call.value.find().method
				op.Place, op.node, op.deferred = call.Place, call.node, call.defers
				f.ops, x.ops = append(f.ops, &op), append(x.ops, &op)
			}
		}
	}
	for _, op := range x.Ops(Go) {
		x.addMembers(op)
	}
	for _, f := range x.funcs {
		isTest := strings.HasSuffix(f.File, "_test.go") && !strings.Contains(f.Name, ").")
		if f.exported && len(f.callers) == 0 && !isTest || strings.HasSuffix(f.Name, ".ServeHTTP") && f.depth == 0 {
			f.value.escape()
		}
	}
	for _, object := range x.all {
		object.spread()
	}
	for _, f := range x.funcs {
		f.entry = f.value.find().escapes
	}
	for _, op := range x.ops {
		op.Object().ops = append(op.Object().ops, op)
	}
	x.findSemaphores()
	for range deepestWrapper {
		x.addMakers()
	}
}

// addMakers counts the call of a function that makes a channel and returns it as making one too.
func (x *indexer) addMakers() {
	for _, f := range x.funcs {
		returned := f.value.part(result(0))
		if len(returned.made) == 0 || !returned.MadeBy(f) {
			continue
		}
		for _, call := range f.callers {
			if !slices.Contains(returned.declared, call.Place) {
				returned.declared = append(returned.declared, call.Place)
			}
		}
	}
}

// addMembers gives the functions that a group's Go starts the Done that the group calls for them.
func (x *indexer) addMembers(start *Op) {
	for _, call := range start.Func.calls {
		if call.node != start.node {
			continue
		}
		for _, member := range call.callees() {
			done := &Op{Kind: Done, Place: Place{member, member.from}, Text: start.Text, object: start.object, node: member.node, deferred: true}
			member.ops, x.ops = append(member.ops, done), append(x.ops, done)
		}
	}
}
