package flow

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// value is an expression, or one result of a call that has several.
type value struct {
	expr   ast.Expr
	result int
	flag   string // set if expr is the default of this command-line flag
}

// assigned lists what is stored in a variable, a field or a constant, other than by a call's arguments.
// What is stored in the elements of a slice or a map counts as stored in the whole.
func (p *Program) assigned(object types.Object) (values []value) {
	for _, name := range p.mentions[object] {
		place := p.qualified(name)
		if index, ok := p.parents[place].(*ast.IndexExpr); ok && index.X == place {
			place = index
		}
		values = append(values, p.storedIn(place)...)
	}
	return append(values, p.unkeyed[object]...)
}

func (p *Program) storedIn(place ast.Expr) []value {
	switch parent := p.parents[place].(type) {
	case *ast.ValueSpec:
		return paired(slices.IndexFunc(parent.Names, func(name *ast.Ident) bool { return name == place }), parent.Values)
	case *ast.AssignStmt:
		if parent.Tok == token.ASSIGN || parent.Tok == token.DEFINE {
			return paired(slices.Index(parent.Lhs, place), parent.Rhs)
		}
	case *ast.KeyValueExpr:
		if field, ok := p.Object(place).(*types.Var); ok && field.IsField() && parent.Key == place {
			return []value{{expr: parent.Value}}
		}
	case *ast.RangeStmt:
		if parent.Value == place {
			return []value{{expr: parent.X}}
		}
	case *ast.UnaryExpr:
		if call, ok := p.parents[parent].(*ast.CallExpr); ok && parent.Op == token.AND {
			return p.flagDefault(call)
		}
	}
	return nil
}

// paired picks the right side for the nth name on the left.
func paired(n int, right []ast.Expr) []value {
	switch {
	case n < 0 || len(right) == 0:
		return nil
	case len(right) == 1:
		return []value{{expr: right[0], result: n}}
	}
	return []value{{expr: right[n]}}
}

// indexUnkeyed notes the fields' values in a literal such as pool{4, time.Second}.
func (p *Program) indexUnkeyed(literal *ast.CompositeLit) {
	fields := p.Struct(literal)
	if fields == nil || Keyed(literal) {
		return
	}
	for i, element := range literal.Elts[:min(len(literal.Elts), fields.NumFields())] {
		field := fields.Field(i).Origin()
		p.unkeyed[field] = append(p.unkeyed[field], value{expr: element})
	}
}

// Struct is the type of a struct's literal, or nil.
func (p *Program) Struct(literal *ast.CompositeLit) *types.Struct {
	t := p.Info.TypeOf(literal)
	if t == nil {
		return nil
	}
	if pointer, ok := t.(*types.Pointer); ok { // an element of []*T{{...}}
		t = pointer.Elem()
	}
	fields, _ := t.Underlying().(*types.Struct)
	return fields
}

// Keyed reports whether a literal's elements, if it has any, have keys.
func Keyed(literal *ast.CompositeLit) bool {
	if len(literal.Elts) == 0 {
		return true
	}
	_, keyed := literal.Elts[0].(*ast.KeyValueExpr)
	return keyed
}

// flagDefault knows the flag package, and those that copy its signatures, by their parameters' names.
func (p *Program) flagDefault(call *ast.CallExpr) []value {
	function := p.Called(call)
	if function == nil || function.Pkg() == nil || !strings.HasSuffix(function.Pkg().Name(), "flag") {
		return nil
	}
	argument := func(name string) ast.Expr {
		parameters := slices.Collect(function.Signature().Params().Variables())
		at := slices.IndexFunc(parameters, func(v *types.Var) bool { return v.Name() == name })
		if at < 0 || at >= len(call.Args) {
			return nil
		}
		return call.Args[at]
	}
	initial := value{expr: argument("value")}
	if initial.expr == nil || argument("name") == nil {
		return nil
	}
	if name := p.Info.Types[argument("name")].Value; name != nil && name.Kind() == constant.String {
		initial.flag = constant.StringVal(name)
	}
	return []value{initial}
}
