package held

import (
	"go/ast"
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
	p.findLockTypes(packages)
	for _, pkg := range packages {
		for _, file := range pkg.files {
			x.declare(pkg, file)
		}
	}
	for _, pkg := range packages {
		for _, file := range pkg.files {
			x.pkg = pkg.types
			x.usesWeb = slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool {
				return spec.Path.Value == `"net/http"`
			})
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
			f.Name, f.signature, f.body, f.exported = prefix+receiverName(
				node,
			)+node.Name.Name, node.Type, node.Body, node.Name.IsExported()
			object, _ := x.info.Defs[node.Name].(*types.Func)
			if object != nil && node.Body != nil {
				x.byDecl[object], f.implementsLock = f, x.isLockOf(object)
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
	if !ok || !x.worthFollowing(v.Type()) {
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

func (p *Program) worthFollowing(t types.Type) bool {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := types.Unalias(t).(*types.Named); ok && fromSync(named.Obj()) || p.wrapsLock(t) {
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

func fromSync(object types.Object) bool {
	return object != nil && object.Pkg() != nil && object.Pkg().Path() == "sync"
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
	for _, object := range x.all {
		if object = object.find(); object.escapes && object.method != nil {
			object.method.Object().servedOutside = true
		}
	}
	for _, f := range x.funcs {
		f.entry = f.value.find().escapes
	}
	for _, op := range x.ops {
		op.Object().ops = append(op.Object().ops, op)
	}
	x.findSemaphores()
	x.findCondPools()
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
			done := &Op{
				Kind:     Done,
				Place:    Place{member, member.from},
				Text:     start.Text,
				object:   start.object,
				node:     member.node,
				deferred: true,
			}
			member.ops, x.ops = append(member.ops, done), append(x.ops, done)
		}
	}
}
