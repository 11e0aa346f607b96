package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"time"

	"github.com/schedscope/schedscope/internal/fix/flow"
)

// spot is where a number can be changed.
type spot struct {
	// expr is replaced. If the number is a library's default, it is the literal that gets field,
	// or the variable in which it is set once a call has made it.
	expr  ast.Expr
	field *types.Var
	// old is its value, or 1 if it depends on the machine and so is multiplied.
	old                    int64
	multiplied, isDuration bool
	// unit is what one of it stands for, if it is a plain number that is made a duration later.
	unit time.Duration
	// exact is set if the number in use is the one written here, with no arithmetic between.
	exact              bool
	name, flag, caveat string
}

// spotsOf leaves out what is zero or less, unless that is a value like any other.
func spotsOf(p *flow.Program, origin flow.Origin, mayBeZero bool) []spot {
	at := spot{expr: origin.Expr, exact: !origin.Computed, isDuration: typeName(p, origin.Expr) == "time.Duration"}
	var isConstant bool
	at.old, isConstant = constantOf(p, origin.Expr)
	at.unit = unitOf(p, origin.Trail)
	switch {
	case isConstant && at.old <= 0 && !mayBeZero, !isSetting(p, origin.Trail):
		return nil
	case isConstant && !p.Editable(origin.Expr):
		return overrides(p, origin, at)
	case !p.Editable(origin.Expr), !isConstant && !countsCores(p, origin.Expr):
		return nil
	case !isConstant:
		at.old, at.multiplied, at.exact = 1, true, false
	}
	if named := lastName(p, origin); named != nil {
		at.name = named.Name()
		if others := otherUses(p, named, origin); len(others) > 0 {
			at.caveat = fmt.Sprintf("The new value of %s also applies at %s.", at.name, others)
		}
	}
	if origin.Flag != "" {
		at.flag = origin.Flag
		at.name = "the default of -" + origin.Flag
		at.caveat = strings.TrimSpace(fmt.Sprintf("%s It has no effect where -%s is given.", at.caveat, origin.Flag))
	}
	return []spot{at}
}

// unitOf returns the time.Millisecond of time.Duration(n) * time.Millisecond, or 0 if a trail has no such step.
func unitOf(p *flow.Program, trail []ast.Expr) time.Duration {
	last := trail[len(trail)-1]
	if typeName(p, last) == "time.Duration" {
		return 0
	}
	for _, e := range slices.Backward(trail) {
		if product, ok := e.(*ast.BinaryExpr); ok && product.Op == token.MUL && typeName(p, e) == "time.Duration" {
			for _, factor := range []ast.Expr{product.X, product.Y} {
				if unit, isConstant := constantOf(p, factor); isConstant && !slices.Contains(trail, factor) {
					return time.Duration(unit)
				}
			}
		}
	}
	return 0
}

// isSetting is false for a number that is an element of something, or that becomes a duration in an unknown way.
func isSetting(p *flow.Program, trail []ast.Expr) bool {
	isElement := slices.ContainsFunc(trail, func(e ast.Expr) bool {
		switch p.Info.TypeOf(e).Underlying().(type) {
		case *types.Slice, *types.Array, *types.Map:
			return true
		}
		return false
	})
	becomesDuration := typeName(p, trail[0]) == "time.Duration" && typeName(p, trail[len(trail)-1]) != "time.Duration"
	return !isElement && (!becomesDuration || unitOf(p, trail) > 0)
}

func countsCores(p *flow.Program, e ast.Expr) bool {
	if call, ok := e.(*ast.CallExpr); ok {
		return p.Callee(call) == "runtime.NumCPU" || p.Callee(call) == "runtime.GOMAXPROCS"
	}
	_, isArithmetic := e.(*ast.BinaryExpr)
	return isArithmetic && flow.Has(e, func(call *ast.CallExpr) bool { return countsCores(p, call) })
}

// lastName is the constant, variable or field that an origin is first stored in, or nil.
func lastName(p *flow.Program, origin flow.Origin) types.Object {
	for _, e := range slices.Backward(origin.Trail[:len(origin.Trail)-1]) {
		object := p.Object(e)
		if function, _ := p.Parameter(object); object != nil && function == nil {
			return object
		}
	}
	return nil
}

// otherUses lists a few places that read a name for another purpose than the origin's trail.
func otherUses(p *flow.Program, named types.Object, origin flow.Origin) string {
	const most = 3
	var places []string
	if v, ok := named.(*types.Var); ok && v.IsField() {
		return ""
	}
	for _, use := range p.Uses(named) {
		at := place(p, use)
		assignment, assigns := p.Parent(use).(*ast.AssignStmt)
		onTrail := slices.ContainsFunc(origin.Trail, func(e ast.Expr) bool { return place(p, e) == at })
		written := assigns && slices.Contains(assignment.Lhs, use)
		if !onTrail && !written && !slices.Contains(places, at) {
			places = append(places, at)
		}
	}
	if len(places) > most {
		return strings.Join(places[:most], ", ") + " and elsewhere"
	}
	return strings.Join(places, ", ")
}

// unshared changes one use of a name that has others. It is for when those must keep their value.
func unshared(p *flow.Program, origin flow.Origin) []spot {
	for i, e := range origin.Trail {
		old, isConstant := constantOf(p, e)
		named, isNamed := p.Object(e).(*types.Const)
		if !isConstant || !isNamed || e == origin.Expr || old <= 0 || !p.Editable(e) || !isSetting(p, origin.Trail[:i+1]) {
			continue
		}
		if others := otherUses(p, named, origin); others != "" {
			return []spot{{
				expr: e, old: old, exact: !origin.Computed, isDuration: typeName(p, e) == "time.Duration",
				unit:   unitOf(p, origin.Trail[:i+1]),
				name:   "in place of " + named.Name(),
				caveat: fmt.Sprintf("The old value of %s still applies at %s.", named.Name(), others),
			}}
		}
	}
	return nil
}

// overrides sets a library's default aside, in each of the user's literals that leave its field out.
func overrides(p *flow.Program, origin flow.Origin, at spot) (spots []spot) {
	for _, field := range configuredBy(p, origin) {
		for literal := range flow.All[*ast.CompositeLit](p) {
			fields := p.Struct(literal)
			if fields == nil || !p.Editable(literal) || !flow.Keyed(literal) || fieldValue(literal, field.Name()) != nil {
				continue
			}
			if slices.Contains(slices.Collect(fields.Fields()), field) {
				at.expr, at.field, at.name = literal, field, field.Name()
				spots = append(spots, at)
			}
		}
		for _, made := range madeWith(p, field) {
			at.expr, at.field, at.name = made, field, field.Name()
			spots = append(spots, at)
		}
	}
	return spots
}

// madeWith lists the x of each `x, err := library.Open()` whose result has a field that the user's code never sets.
func madeWith(p *flow.Program, field *types.Var) (made []ast.Expr) {
	if slices.ContainsFunc(p.Uses(field), func(use ast.Expr) bool { return p.Editable(use) }) {
		return nil
	}
	for statement := range flow.All[*ast.AssignStmt](p) {
		call, isCall := statement.Rhs[0].(*ast.CallExpr)
		if !isCall || !p.Editable(statement) || statementAround(p, statement) != statement {
			continue
		}
		called, target := p.Called(call), statement.Lhs[0]
		if called == nil || called.Pkg() != field.Pkg() || p.Receiver(call) != nil || p.Object(target) == nil {
			continue
		}
		found, _, _ := types.LookupFieldOrMethod(p.Info.TypeOf(target), true, nil, field.Name())
		if found == field && types.ExprString(target) != "_" {
			made = append(made, target)
		}
	}
	return made
}

// configuredBy lists the exported fields of the default's type that it is stored in, or that the function
// which returns it would return in its place.
func configuredBy(p *flow.Program, origin flow.Origin) (fields []*types.Var) {
	candidates := slices.Clone(origin.Trail)
	for _, e := range origin.Trail {
		if statement, ok := p.Parent(e).(*ast.ReturnStmt); ok {
			for other := range flow.Inside[*ast.ReturnStmt](p.Function(statement)) {
				candidates = append(candidates, other.Results...)
			}
		}
	}
	for _, e := range candidates {
		field, ok := p.Object(e).(*types.Var)
		if ok && field.IsField() && field.Exported() && !slices.Contains(fields, field) &&
			types.Identical(field.Type(), types.Default(p.Info.TypeOf(origin.Expr))) {
			fields = append(fields, field)
		}
	}
	return fields
}
