package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/schedscope/schedscope/internal/fix/flow"
)

// operation is a send, a receive, or a range over a channel.
type operation struct {
	node    ast.Node // for a range, the statement
	channel ast.Expr
	sends   bool
}

// lines is the part of an operation at which a goroutine is seen to wait, which for a case is its select too.
func (o operation) lines(p *flow.Program) []ast.Node {
	if loop, ok := o.node.(*ast.RangeStmt); ok {
		return []ast.Node{header(loop, loop.Body)}
	}
	if clause := o.clause(p); clause != nil {
		choice := p.Parent(p.Parent(clause)).(*ast.SelectStmt)
		return []ast.Node{o.node, header(choice, choice.Body)}
	}
	return []ast.Node{o.node}
}

// clause is the case of a select that the operation is, or nil.
func (o operation) clause(p *flow.Program) *ast.CommClause {
	clause, ok := flow.Around[*ast.CommClause](p, o.node)
	if !ok || clause.Comm == nil || !flow.Contains(clause.Comm, o.node) {
		return nil
	}
	return clause
}

func operationsIn(p *flow.Program, root ast.Node) (operations []operation) {
	for node := range ast.Preorder(root) {
		switch node := node.(type) {
		case *ast.SendStmt:
			operations = append(operations, operation{node, node.Chan, true})
		case *ast.UnaryExpr:
			if node.Op == token.ARROW {
				operations = append(operations, operation{node, node.X, false})
			}
		case *ast.RangeStmt:
			if element(p, node.X) != nil {
				operations = append(operations, operation{node, node.X, false})
			}
		}
	}
	return operations
}

// element is nil for what is no channel.
func element(p *flow.Program, e ast.Expr) types.Type {
	if t := p.Info.TypeOf(e); t != nil {
		if channel, ok := t.Underlying().(*types.Chan); ok {
			return channel.Elem()
		}
	}
	return nil
}

func isClock(p *flow.Program, channel ast.Expr) bool {
	return types.TypeString(element(p, channel), nil) == "time.Time"
}

// channel is a call of make, and all that is done with its result.
type channel struct {
	made       *ast.CallExpr
	operations []operation
}

func channels(p *flow.Program) (all []channel) {
	byOrigin := map[ast.Expr][]operation{}
	for _, file := range p.Files {
		for _, o := range operationsIn(p, file.Syntax) {
			for _, origin := range p.Origins(o.channel) {
				byOrigin[origin.Expr] = append(byOrigin[origin.Expr], o)
			}
		}
	}
	for _, call := range p.Calls("make") {
		if element(p, call) != nil {
			all = append(all, channel{call, byOrigin[call]})
		}
	}
	return all
}

func (c channel) anchors(p *flow.Program) []ast.Node {
	anchors := []ast.Node{c.made}
	for _, o := range c.operations {
		anchors = append(anchors, o.lines(p)...)
	}
	return anchors
}

// limitsRate reports whether the clock alone fills or empties the channel.
func (c channel) limitsRate(p *flow.Program) bool {
	return slices.ContainsFunc(c.operations, func(o operation) bool { return o.onTheClock(p) })
}

// onTheClock leaves out a reply to each of a batch, whose channel is another on each pass.
func (o operation) onTheClock(p *flow.Program) bool {
	loop := p.Loop(o.node)
	return onTheClock(p, o.node) && (loop == nil || !declaredIn(p, loop, o.channel))
}

// declaredIn reports whether any name in e is declared in code.
func declaredIn(p *flow.Program, code ast.Node, e ast.Expr) bool {
	return flow.Has(e, func(name *ast.Ident) bool {
		object := p.Object(name)
		return object != nil && code.Pos() <= object.Pos() && object.Pos() < code.End()
	})
}

// onTheClock reports whether node is all that a timer's callback, a goroutine or a loop does, besides wait for the clock.
func onTheClock(p *flow.Program, node ast.Node) bool {
	for around := range p.Ancestors(node) {
		if flow.LoopBody(around) == nil && around != p.Function(node) {
			continue
		}
		waits := p.Callee(p.Parent(around)) == "time.AfterFunc" ||
			slices.ContainsFunc(operationsIn(p, around), func(o operation) bool {
				return isClock(p, o.channel) && (o.clause(p) == nil || flow.Contains(o.clause(p), node))
			})
		works := flow.Has(around, func(call *ast.CallExpr) bool {
			called := p.Called(call)
			waits = waits || p.Callee(call) == "time.Sleep" && call.Pos() < node.Pos() && !deferred(p, node)
			return called != nil && !flow.Contains(call, node) && !isBookkeeping(called)
		})
		// With a second operation, the wait is the work that a slot is held for, or that a stage does.
		works = works || slices.ContainsFunc(operationsIn(p, around), func(o operation) bool {
			onlyStops := o.clause(p) != nil && !o.sends && is[*ast.ExprStmt](o.clause(p).Comm)
			return o.node != node && !isClock(p, o.channel) && !onlyStops
		})
		if waits && !works {
			return true
		}
	}
	return false
}

func deferred(p *flow.Program, node ast.Node) bool {
	_, is := flow.Around[*ast.DeferStmt](p, node)
	return is
}

func isBookkeeping(function *types.Func) bool {
	return function.Pkg() != nil && slices.Contains([]string{"time", "context"}, function.Pkg().Path())
}
