package code

import (
	"go/ast"
	"go/token"
	"go/types"
)

// Received returns the channel that a receive expression reads, or a statement
// that is nothing more than one. For anything else it returns nil.
func Received(node ast.Node) ast.Expr {
	switch node := node.(type) {
	case *ast.ExprStmt:
		return Received(node.X)
	case *ast.AssignStmt:
		return Received(node.Rhs[0])
	case *ast.ParenExpr:
		return Received(node.X)
	case *ast.UnaryExpr:
		if node.Op == token.ARROW {
			return ast.Unparen(node.X)
		}
	}
	return nil
}

// Channel returns the channel of a select's case, or nil for the default.
func Channel(clause *ast.CommClause) ast.Expr {
	if send, ok := clause.Comm.(*ast.SendStmt); ok {
		return ast.Unparen(send.Chan)
	}
	return Received(clause.Comm)
}

// Clauses returns a select's cases, and apart from them its default or nil.
func Clauses(s *ast.SelectStmt) (cases []*ast.CommClause, fallback *ast.CommClause) {
	for _, stmt := range s.Body.List {
		if clause := stmt.(*ast.CommClause); clause.Comm == nil {
			fallback = clause
		} else {
			cases = append(cases, clause)
		}
	}
	return cases, fallback
}

// Element returns the element type of e, or nil if e is no channel.
func (p *Package) Element(e ast.Expr) types.Type {
	if t := p.TypesInfo.TypeOf(e); t != nil {
		if channel, ok := t.Underlying().(*types.Chan); ok {
			return channel.Elem()
		}
	}
	return nil
}

// Inert reports whether evaluating node again, or at another moment, makes no
// difference: it receives nothing, and calls nothing but a context's Done.
func (p *Package) Inert(node ast.Node) bool {
	return !Has(Own(node), func(e ast.Expr) bool {
		call, ok := e.(*ast.CallExpr)
		return Received(e) != nil || ok && !p.IsConversion(call) && p.Callee(call) != "context.Context.Done"
	})
}

// InertCase reports whether the operands of a select's case are Inert.
func (p *Package) InertCase(clause *ast.CommClause) bool {
	send, ok := clause.Comm.(*ast.SendStmt)
	return p.Inert(Channel(clause)) && (!ok || p.Inert(send.Value))
}
