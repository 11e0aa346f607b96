package held

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
)

// neverCloses matches the standard packages that read and write what they are given, but do not close it.
var neverCloses = regexp.MustCompile(`^(io|fmt|bufio|log|mime/multipart|(encoding|compress|archive)/.*)$`)

// PipeOf returns the io.Pipe whose reader a go statement hands over, if only the function with that statement
// can close either end. Once it has returned, the reader never comes to the end of its input.
func (p *Program) PipeOf(statement Place) (made Place, ok bool) {
	f := statement.Func
	if f == nil {
		return Place{}, false
	}
	for node := range ast.Preorder(f.body) {
		assign, _ := node.(*ast.AssignStmt)
		if assign == nil || len(assign.Lhs) != 2 || types.ExprString(assign.Rhs[0]) != "io.Pipe()" {
			continue
		}
		readers, writers := p.usesOf(f, assign.Lhs[0]), p.usesOf(f, assign.Lhs[1])
		handedOver := slices.ContainsFunc(readers, func(use *ast.Ident) bool {
			return slices.ContainsFunc(enclosing(f.body, use), func(outer ast.Node) bool {
				_, spawns := outer.(*ast.GoStmt)
				return spawns && p.covers(outer, statement.Line)
			})
		})
		keepsClose := func(use *ast.Ident) bool { return !p.handsOnClose(f, use) }
		if handedOver && all(readers, keepsClose) && all(writers, keepsClose) {
			return Place{f, p.line(assign.Pos())}, true
		}
	}
	return Place{}, false
}

// usesOf lists the uses of a variable that an expression declares.
func (p *Program) usesOf(f *Func, declares ast.Expr) (uses []*ast.Ident) {
	declared, _ := declares.(*ast.Ident)
	variable := p.info.Defs[declared]
	for node := range ast.Preorder(f.body) {
		if name, ok := node.(*ast.Ident); ok && variable != nil && p.info.Uses[name] == variable {
			uses = append(uses, name)
		}
	}
	return uses
}

// handsOnClose reports whether a use of a pipe's end may let it be closed after f has returned.
func (p *Program) handsOnClose(f *Func, use *ast.Ident) bool {
	path := enclosing(f.body, use)
	switch parent := path[len(path)-1].(type) {
	case *ast.SelectorExpr:
		call, _ := path[len(path)-2].(*ast.CallExpr)
		called := call != nil && call.Fun == parent
		return closes.MatchString(parent.Sel.Name) && (!called || p.mayRunLater(path))
	case *ast.CallExpr:
		return !p.takesStream(parent, use)
	}
	return true
}

// mayRunLater reports whether a path leads into a goroutine, or into a closure that is not deferred.
func (p *Program) mayRunLater(path []ast.Node) bool {
	return slices.ContainsFunc(path, func(node ast.Node) bool {
		_, spawned := node.(*ast.GoStmt)
		closure := p.byNode[node]
		return spawned || closure != nil && !all(closure.callers, func(call *callSite) bool { return call.defers })
	})
}

// takesStream reports whether a call takes an argument as a plain io.Reader or io.Writer.
func (p *Program) takesStream(call *ast.CallExpr, argument ast.Expr) bool {
	name, _ := call.Fun.(*ast.Ident)
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
		qualifier, _ := selector.X.(*ast.Ident)
		imported, ok := p.info.Uses[qualifier].(*types.PkgName)
		if ok && neverCloses.MatchString(imported.Imported().Path()) {
			return true
		}
		name = selector.Sel
	}
	callee := p.byNode[call.Fun]
	if function, ok := p.info.Uses[name].(*types.Func); ok {
		callee = p.byDecl[function.Origin()]
	}
	if callee == nil {
		return false
	}
	i := slices.Index(call.Args, argument)
	for _, field := range callee.signature.Params.List {
		if i -= max(len(field.Names), 1); i < 0 {
			return slices.Contains([]string{"io.Reader", "io.Writer"}, types.ExprString(field.Type))
		}
	}
	return false
}
