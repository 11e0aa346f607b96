package flow

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// longestTrail bounds the work on recursive code.
const longestTrail = 40

// Origin is a place where a value is written, or the last that it can be followed to.
type Origin struct {
	Expr ast.Expr
	// Trail is the expressions that the value passes through, from the one asked about to Expr.
	Trail []ast.Expr
	// Flag names the command-line flag of which it is the default.
	Flag string
	// Computed is set if arithmetic lies between, so that the value asked about is not Expr's own.
	Computed bool
}

// Origins follows a value back through constants, variables, fields, parameters, results and flags. It takes no
// account of the order of statements, and takes a field to be the same in every struct, so it finds every origin
// that the value may have. A pointer is taken for what it points to, and a slice or a map for its elements.
func (p *Program) Origins(e ast.Expr) []Origin {
	if known, ok := p.origins[e]; ok {
		return known
	}
	search := &search{Program: p, seen: map[visit]bool{}}
	search.follow(value{expr: e}, Origin{}, nil)
	p.origins[e] = search.found
	return search.found
}

// Shares reports whether two expressions may have the same origin.
func (p *Program) Shares(a, b ast.Expr) bool {
	return slices.ContainsFunc(p.Origins(a), func(origin Origin) bool {
		unset := p.Object(origin.Expr) // a variable that is never assigned, as in var group errgroup.Group
		sameVariable := func(other Origin) bool { return unset != nil && p.Object(other.Expr) == unset }
		return p.ComesFrom(b, origin.Expr) || slices.ContainsFunc(p.Origins(b), sameVariable)
	})
}

// ComesFrom reports whether e's value may have passed through source.
func (p *Program) ComesFrom(e, source ast.Expr) bool {
	return slices.ContainsFunc(p.Origins(e), func(origin Origin) bool { return slices.Contains(origin.Trail, source) })
}

type search struct {
	*Program
	seen  map[visit]bool
	found []Origin
}

type visit struct {
	value
	call *ast.CallExpr
}

// frame is a call whose result is being followed. Its function's parameters then stand for that call's arguments
// alone, which keeps apart the callers of a helper such as envOr("WORKERS", 4).
type frame struct {
	call     *ast.CallExpr
	function ast.Node
	outer    *frame
}

func (s *search) follow(v value, origin Origin, in *frame) {
	here := visit{value: v}
	if in != nil {
		here.call = in.call
	}
	if s.seen[here] || len(origin.Trail) >= longestTrail {
		return
	}
	s.seen[here] = true
	origin.Expr, origin.Flag = v.expr, cmp.Or(origin.Flag, v.flag)
	origin.Trail = append(slices.Clip(origin.Trail), v.expr)
	if s.step(v, origin, in) {
		return
	}
	if !slices.ContainsFunc(s.found, func(other Origin) bool { return other.Expr == origin.Expr }) {
		s.found = append(s.found, origin)
	}
}

// step follows each source of a value, and reports whether it has any.
func (s *search) step(v value, origin Origin, in *frame) bool {
	var sources []ast.Expr
	switch e := v.expr.(type) {
	case *ast.Ident, *ast.SelectorExpr:
		return s.followName(s.Object(e), origin, in)
	case *ast.CallExpr:
		return s.followCall(e, v.result, origin, in)
	case *ast.ParenExpr:
		sources = []ast.Expr{e.X}
	case *ast.StarExpr:
		sources = []ast.Expr{e.X}
	case *ast.IndexExpr:
		sources = []ast.Expr{e.X}
	case *ast.TypeAssertExpr:
		sources = []ast.Expr{e.X}
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			sources = []ast.Expr{e.X}
		}
	case *ast.BinaryExpr:
		sources, origin.Computed = s.operands(e), true
	case *ast.CompositeLit:
		sources = s.elements(e)
	}
	return s.followAll(sources, origin, in)
}

func (s *search) followAll(sources []ast.Expr, origin Origin, in *frame) bool {
	for _, source := range sources {
		s.follow(value{expr: source}, origin, in)
	}
	return len(sources) > 0
}

func (s *search) followName(object types.Object, origin Origin, in *frame) bool {
	if s.counts(object) {
		return false
	}
	values := s.assigned(object)
	if slices.ContainsFunc(values, func(v value) bool { return s.hasIota(v.expr) }) {
		return false // changing it would change the constants after it
	}
	for _, v := range values {
		s.follow(v, origin, in)
	}
	function, index := s.Parameter(object)
	if v, ok := object.(*types.Var); ok && v.Kind() == types.RecvVar && s.Declaration(v) != nil {
		function, index = s.Function(s.Declaration(v)), -1
	}
	if function == nil {
		return len(values) > 0
	}
	var calls []*ast.CallExpr
	if in != nil && in.function == function {
		calls, in = []*ast.CallExpr{in.call}, in.outer
	} else {
		calls, _ = s.Callers(function)
		in = nil
	}
	var arguments []ast.Expr
	for _, call := range calls {
		if index < 0 && s.Receiver(call) != nil {
			arguments = append(arguments, s.Receiver(call))
		} else if index >= 0 && index < len(call.Args) {
			arguments = append(arguments, call.Args[index])
		}
	}
	return s.followAll(arguments, origin, in) || len(values) > 0
}

func (s *search) hasIota(e ast.Expr) bool {
	return Has(e, func(name *ast.Ident) bool { return s.Object(name) == types.Universe.Lookup("iota") })
}

func (s *search) followCall(call *ast.CallExpr, result int, origin Origin, in *frame) bool {
	if s.Info.Types[call.Fun].IsType() {
		return s.followAll(call.Args, origin, in)
	}
	switch s.Callee(call) {
	case "min", "max", "append", "cmp.Or":
		return s.followAll(call.Args, origin, in)
	case "cap":
		return s.followAll(s.capacities(call.Args[0], origin), origin, nil)
	}
	if initial := s.flagDefault(call); initial != nil {
		s.follow(initial[0], origin, in)
		return true
	}
	targets := s.Targets(call.Fun)
	for _, function := range targets {
		for _, returned := range s.returned(function, result) {
			s.follow(returned, origin, &frame{call, function, in})
		}
	}
	return len(targets) > 0
}

// capacities lists the sizes that a channel or a slice is made with.
func (s *search) capacities(e ast.Expr, origin Origin) (sizes []ast.Expr) {
	inner := &search{Program: s.Program, seen: s.seen}
	inner.follow(value{expr: e}, origin, nil)
	for _, made := range inner.found {
		if call, ok := made.Expr.(*ast.CallExpr); ok && s.Callee(call) == "make" && len(call.Args) > 1 {
			sizes = append(sizes, call.Args[len(call.Args)-1])
		}
	}
	return sizes
}

func (s *search) returned(function ast.Node, result int) (values []value) {
	signature, body := Parts(function)
	for statement := range Inside[*ast.ReturnStmt](body) {
		if s.Function(statement) != function || signature.Results == nil {
			continue
		}
		results := statement.Results
		if len(results) == 0 {
			for _, field := range signature.Results.List {
				for _, name := range field.Names {
					results = append(results, name)
				}
			}
		}
		if len(results) == 1 || result < len(results) {
			values = append(values, paired(result, results)...)
		}
	}
	return values
}

// operands lists those that have a name to follow, and that the result grows with. With none, as in
// 20 * time.Millisecond, the whole is an origin. Of a named duration and a count, the duration is the setting.
func (s *search) operands(e *ast.BinaryExpr) []ast.Expr {
	operands := []ast.Expr{e.X}
	if e.Op == token.MUL || e.Op == token.ADD {
		operands = append(operands, e.Y)
	}
	operands = slices.DeleteFunc(operands, func(operand ast.Expr) bool {
		return !Has(operand, func(name *ast.Ident) bool {
			object := s.Object(name)
			_, isPackage := object.(*types.PkgName)
			return object != nil && !isPackage && s.FileAt(object.Pos()) != nil
		})
	})
	converted := func(operand ast.Expr) bool {
		call, ok := operand.(*ast.CallExpr)
		return ok && s.Info.Types[call.Fun].IsType()
	}
	if len(operands) == 2 && converted(e.X) != converted(e.Y) {
		return slices.DeleteFunc(operands, converted)
	}
	return operands
}

// counts reports whether a number is stepped, as a loop's index is. It then has no value that is written anywhere.
func (s *search) counts(object types.Object) bool {
	return slices.ContainsFunc(s.mentions[object], func(name *ast.Ident) bool {
		switch parent := s.parents[s.qualified(name)].(type) {
		case *ast.IncDecStmt:
			return true
		case *ast.AssignStmt:
			return (parent.Tok == token.ADD_ASSIGN || parent.Tok == token.SUB_ASSIGN) && parent.Lhs[0] == s.qualified(name)
		}
		return false
	})
}

func (s *search) elements(literal *ast.CompositeLit) (elements []ast.Expr) {
	if s.Struct(literal) != nil {
		return nil
	}
	for _, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			element = pair.Value
		}
		elements = append(elements, element)
	}
	return elements
}
