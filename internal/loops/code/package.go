// Package code answers the questions about typed syntax that the loop walker and vet's passes share.
package code

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"
)

// Package is the package under analysis, with an index of its names.
type Package struct {
	*analysis.Pass
	root inspector.Cursor
	// mentions holds each object's identifiers, its declaration included. It is
	// built on first use, which most packages never come to.
	mentions map[types.Object][]inspector.Cursor
	byName   bool // types are incomplete: see FromFile
}

// NewPackage takes the root of the pass's syntax.
func NewPackage(pass *analysis.Pass, root inspector.Cursor) *Package {
	return &Package{Pass: pass, root: root}
}

// Mentions returns the identifiers that declare or use an object.
func (p *Package) Mentions(object types.Object) []inspector.Cursor {
	if p.mentions == nil {
		p.mentions = map[types.Object][]inspector.Cursor{}
		for c := range p.root.Preorder((*ast.Ident)(nil)) {
			if o := p.TypesInfo.ObjectOf(c.Node().(*ast.Ident)); o != nil {
				p.mentions[o] = append(p.mentions[o], c)
			}
		}
	}
	return p.mentions[object]
}

// Cursor returns the place of a node of the package.
func (p *Package) Cursor(node ast.Node) inspector.Cursor {
	c, _ := p.root.FindNode(node)
	return c
}

// Line returns the line of pos in its file, ignoring //line directives. It is 0 for no position.
func (p *Package) Line(pos token.Pos) int { return p.Fset.PositionFor(pos, false).Line }

// Var returns the variable that e names, or nil.
func (p *Package) Var(e ast.Expr) *types.Var {
	id, ok := ast.Unparen(e).(*ast.Ident)
	if !ok {
		return nil
	}
	v, _ := p.TypesInfo.ObjectOf(id).(*types.Var)
	return v
}

// Within reports whether an object is declared inside node.
func Within(object types.Object, node ast.Node) bool {
	return node.Pos() <= object.Pos() && object.Pos() < node.End()
}

// Callee names what a call calls, as in "time.Sleep", "sync.Mutex.Lock" or
// "len". It is "" for a conversion or a function value.
func (p *Package) Callee(call *ast.CallExpr) string {
	switch callee := typeutil.Callee(p.TypesInfo, call).(type) {
	case *types.Builtin:
		return callee.Name()
	case *types.Func:
		if callee.Pkg() == nil {
			return "error." + callee.Name()
		}
		name := callee.Pkg().Path() + "."
		if receiver := callee.Signature().Recv(); receiver != nil {
			t := types.Unalias(receiver.Type())
			if pointer, ok := t.(*types.Pointer); ok {
				t = types.Unalias(pointer.Elem())
			}
			if named, ok := t.(*types.Named); ok {
				name += named.Obj().Name() + "."
			}
		}
		return name + callee.Name()
	}
	if p.byName {
		return p.calleeByName(call)
	}
	return ""
}

// CallTo returns e if it is a call of one of the names, as Callee gives them.
func (p *Package) CallTo(e ast.Node, names ...string) *ast.CallExpr {
	switch e := e.(type) {
	case *ast.ExprStmt:
		return p.CallTo(e.X, names...)
	case *ast.ParenExpr:
		return p.CallTo(e.X, names...)
	case *ast.CallExpr:
		if slices.Contains(names, p.Callee(e)) {
			return e
		}
	}
	return nil
}

// IsConversion reports whether a call only converts a value.
func (p *Package) IsConversion(call *ast.CallExpr) bool { return p.TypesInfo.Types[call.Fun].IsType() }

// Function is a function whose source is in the package.
type Function struct {
	Type *ast.FuncType
	Body *ast.BlockStmt
}

// Function returns what e surely is: a literal, a function or method of the
// package, or a variable that only ever holds one literal.
func (p *Package) Function(e ast.Expr) (Function, bool) {
	if literal, ok := p.Value(e).(*ast.FuncLit); ok {
		return Function{literal.Type, literal.Body}, true
	}
	if callee := typeutil.StaticCallee(p.TypesInfo, &ast.CallExpr{Fun: e}); callee != nil && callee.Pkg() == p.Pkg {
		for _, c := range p.Mentions(callee.Origin()) {
			if decl, ok := c.Parent().Node().(*ast.FuncDecl); ok && decl.Body != nil {
				return Function{decl.Type, decl.Body}, true
			}
		}
	}
	return Function{}, false
}

// Value returns the expression that a variable is declared with, if nothing can
// change it afterwards. For anything else it returns e.
func (p *Package) Value(e ast.Expr) ast.Expr {
	e = ast.Unparen(e)
	v := p.Var(e)
	if v == nil || v.Pkg() != p.Pkg || v.Exported() && v.Kind() == types.PackageVar {
		return e
	}
	value := e
	for _, c := range p.Mentions(v) {
		if c.Node().Pos() == v.Pos() {
			if initial := declaredWith(c); initial != nil {
				value = ast.Unparen(initial)
			}
		} else if Changes(c) {
			return e
		}
	}
	return value
}

func declaredWith(name inspector.Cursor) ast.Expr {
	_, index := name.ParentEdge()
	switch decl := name.Parent().Node().(type) {
	case *ast.AssignStmt:
		if len(decl.Lhs) == len(decl.Rhs) {
			return decl.Rhs[index]
		}
	case *ast.ValueSpec:
		if len(decl.Names) == len(decl.Values) {
			return decl.Values[index]
		}
	}
	return nil
}

// Changes reports whether an identifier is assigned to, or has its address taken.
func Changes(name inspector.Cursor) bool {
	switch kind, _ := name.ParentEdge(); kind {
	case edge.AssignStmt_Lhs, edge.IncDecStmt_X, edge.RangeStmt_Key, edge.RangeStmt_Value:
		return true
	case edge.UnaryExpr_X:
		return name.Parent().Node().(*ast.UnaryExpr).Op == token.AND
	}
	return false
}

// Int returns e's value if it is a constant, or a variable that only ever holds one.
func (p *Package) Int(e ast.Expr) (int64, bool) {
	value := p.TypesInfo.Types[p.Value(e)].Value
	if value == nil || constant.ToInt(value).Kind() != constant.Int {
		return 0, false
	}
	return constant.Int64Val(constant.ToInt(value))
}
