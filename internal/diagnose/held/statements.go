package held

import (
	"go/ast"
	"go/token"
	"go/types"
)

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
	x.takeParameter(f)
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
			x.takeConnection([]ast.Expr{blank, blank}, node.X)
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

// blank stands for the results of a call that is a statement of its own.
var blank = ast.NewIdent("_")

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
	op.operand = operand
	if kind == Send || kind == Receive {
		op.choice = x.choice
	}
	if x.in != nil {
		x.in.ops, x.ops = append(x.in.ops, op), append(x.ops, op)
	}
	return op
}
