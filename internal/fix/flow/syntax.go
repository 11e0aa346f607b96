package flow

import (
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"slices"

	"golang.org/x/tools/go/types/typeutil"
)

// Parent is nil for a file.
func (p *Program) Parent(node ast.Node) ast.Node { return p.parents[node] }

// FileAt returns nil for code that is not followed.
func (p *Program) FileAt(pos token.Pos) *File { return p.files[p.Fset.File(pos)] }

// Editable reports whether node is in a file that may be changed.
func (p *Program) Editable(node ast.Node) bool {
	file := p.FileAt(node.Pos())
	return file != nil && file.Editable
}

// Position ignores //line directives.
func (p *Program) Position(pos token.Pos) token.Position { return p.Fset.PositionFor(pos, false) }

// Text is a node as it is written.
func (p *Program) Text(node ast.Node) string {
	return string(p.FileAt(node.Pos()).Text[p.Position(node.Pos()).Offset:p.Position(node.End()).Offset])
}

// Object is what a name or a selector stands for, or nil. All instances of something generic are one object.
func (p *Program) Object(e ast.Expr) types.Object {
	switch e := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		return p.Object(e.Sel)
	case *ast.Ident:
		return generic(p.Info.ObjectOf(e))
	}
	return nil
}

func generic(object types.Object) types.Object {
	switch object := object.(type) {
	case *types.Var:
		return object.Origin()
	case *types.Func:
		return object.Origin()
	}
	return object
}

// Uses lists the mentions of an object but for its declaration, each with its qualifier: s.limit, and not limit.
func (p *Program) Uses(object types.Object) (uses []ast.Expr) {
	for _, name := range p.mentions[object] {
		if name.Pos() != object.Pos() {
			uses = append(uses, p.qualified(name))
		}
	}
	return uses
}

func (p *Program) qualified(name *ast.Ident) ast.Expr {
	if selector, ok := p.parents[name].(*ast.SelectorExpr); ok && selector.Sel == name {
		return selector
	}
	return name
}

// Declaration is the name that declares an object, or nil if that is not in followed code.
func (p *Program) Declaration(object types.Object) *ast.Ident {
	for _, name := range p.mentions[object] {
		if name.Pos() == object.Pos() {
			return name
		}
	}
	return nil
}

// Callee names what a call calls, as "time.Sleep", "(*database/sql.DB).Exec" or "make". It is "" for anything else.
func (p *Program) Callee(node ast.Node) string {
	call, ok := node.(*ast.CallExpr)
	if !ok {
		return ""
	}
	switch callee := typeutil.Callee(p.Info, call).(type) {
	case *types.Func:
		return callee.Origin().FullName()
	case *types.Builtin:
		return callee.Name()
	}
	return ""
}

// Calls lists the calls to any of the names, as Callee spells them.
func (p *Program) Calls(names ...string) (calls []*ast.CallExpr) {
	for call := range All[*ast.CallExpr](p) {
		if slices.Contains(names, p.Callee(call)) {
			calls = append(calls, call)
		}
	}
	return calls
}

// All yields the program's nodes of one type.
func All[N ast.Node](p *Program) iter.Seq[N] {
	return func(yield func(N) bool) {
		for _, file := range p.Files {
			for node := range Inside[N](file.Syntax) {
				if !yield(node) {
					return
				}
			}
		}
	}
}

// Inside yields the nodes of one type in root, itself included.
func Inside[N ast.Node](root ast.Node) iter.Seq[N] {
	return func(yield func(N) bool) {
		for node := range ast.Preorder(root) {
			if node, ok := node.(N); ok && !yield(node) {
				return
			}
		}
	}
}

// Has reports whether any node of one type in root passes the test.
func Has[N ast.Node](root ast.Node, test func(N) bool) bool {
	for node := range Inside[N](root) {
		if test(node) {
			return true
		}
	}
	return false
}

// Contains reports whether inner lies within outer.
func Contains(outer, inner ast.Node) bool {
	return outer.Pos() <= inner.Pos() && inner.End() <= outer.End()
}

// Ancestors yields the nodes around node, the innermost first, up to and including its function.
func (p *Program) Ancestors(node ast.Node) iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) {
		for at := p.parents[node]; at != nil && yield(at); at = p.parents[at] {
			if _, body := Parts(at); body != nil {
				return
			}
		}
	}
}

// Around returns the innermost node of one type that holds node, within its function.
func Around[N ast.Node](p *Program, node ast.Node) (found N, ok bool) {
	for at := range p.Ancestors(node) {
		if found, ok = at.(N); ok {
			break
		}
	}
	return found, ok
}

// Function returns the declaration or literal that holds node, or nil.
func (p *Program) Function(node ast.Node) ast.Node {
	for at := range p.Ancestors(node) {
		if _, body := Parts(at); body != nil {
			return at
		}
	}
	return nil
}

// Parts divides a function's declaration or literal. Both are nil for any other node.
func Parts(function ast.Node) (*ast.FuncType, *ast.BlockStmt) {
	switch function := function.(type) {
	case *ast.FuncDecl:
		return function.Type, function.Body
	case *ast.FuncLit:
		return function.Type, function.Body
	}
	return nil, nil
}

// Loop returns the innermost loop that holds node within its function, or nil.
func (p *Program) Loop(node ast.Node) ast.Stmt {
	for at := range p.Ancestors(node) {
		if LoopBody(at) != nil {
			return at.(ast.Stmt)
		}
	}
	return nil
}

// LoopBody is nil for what is no loop.
func LoopBody(node ast.Node) *ast.BlockStmt {
	switch loop := node.(type) {
	case *ast.ForStmt:
		return loop.Body
	case *ast.RangeStmt:
		return loop.Body
	}
	return nil
}
