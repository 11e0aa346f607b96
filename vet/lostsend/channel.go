package lostsend

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/schedscope/schedscope/internal/loops/code"
)

// A channel is a local variable that holds one unbuffered channel, with all its uses.
type channel struct {
	*code.Package
	variable *types.Var
	made     *ast.CallExpr
	function inspector.Cursor // the one that makes it

	sends    []send
	receives []inspector.Cursor // cases of selects
	// watched is set by uses that block nobody, but could tell a buffer from none.
	watched bool
	closed  bool
}

// A send is one that a goroutine can't give up.
type send struct {
	at inspector.Cursor
	goroutine
}

type goroutine struct {
	start inspector.Cursor // the go statement, or the call of a group's Go
	body  *ast.BlockStmt
}

func unbufferedLocal(pkg *code.Package, c inspector.Cursor) *channel {
	made := pkg.CallTo(c.Node(), "make")
	if made == nil || pkg.Element(made) == nil {
		return nil
	}
	if len(made.Args) > 1 {
		if size := pkg.TypesInfo.Types[made.Args[1]].Value; size == nil || size.String() != "0" {
			return nil
		}
	}
	var name ast.Expr
	switch kind, index := c.ParentEdge(); kind {
	case edge.AssignStmt_Rhs:
		name = c.Parent().Node().(*ast.AssignStmt).Lhs[index]
	case edge.ValueSpec_Values:
		name = c.Parent().Node().(*ast.ValueSpec).Names[index]
	default:
		return nil
	}
	v := pkg.Var(name)
	if v == nil || v.Kind() != types.LocalVar || pkg.Value(name) != made {
		return nil
	}
	return &channel{Package: pkg, variable: v, made: made, function: code.FunctionAround(c)}
}

// follow records the uses of v, and reports whether it understood them all. v
// is the channel's variable, or else a parameter of the goroutine in.
func (ch *channel) follow(v *types.Var, in *goroutine) bool {
	for _, use := range ch.Mentions(v) {
		if use.Node().Pos() == v.Pos() {
			continue
		}
		var understood bool
		switch kind, index := use.ParentEdge(); kind {
		case edge.SendStmt_Chan:
			understood = ch.followSend(use.Parent(), in)
		case edge.UnaryExpr_X:
			understood = in == nil && ch.followReceive(use.Parent())
		case edge.CallExpr_Args:
			understood = ch.followArgument(use.Parent(), index, in)
		}
		if !understood {
			return false
		}
	}
	return true
}

func (ch *channel) followSend(at inspector.Cursor, in *goroutine) bool {
	if kind, _ := at.ParentEdge(); kind == edge.CommClause_Comm {
		ch.watched = true
		return true
	}
	if in == nil {
		in = ch.goroutineAround(at)
	}
	if in == nil {
		return false
	}
	ch.sends = append(ch.sends, send{at, *in})
	return true
}

// goroutineAround returns the innermost goroutine that the channel's function
// starts with a literal, and that c is in.
func (ch *channel) goroutineAround(c inspector.Cursor) *goroutine {
	for literal := range c.Enclosing((*ast.FuncLit)(nil)) {
		if literal == ch.function {
			break
		}
		for _, start := range []inspector.Cursor{literal.Parent(), literal.Parent().Parent()} {
			if started, _ := ch.Started(start.Node()); started == literal.Node() {
				return &goroutine{start, literal.Node().(*ast.FuncLit).Body}
			}
		}
	}
	return nil
}

func (ch *channel) followReceive(receive inspector.Cursor) bool {
	stmt := receive.Parent()
	if kind, _ := stmt.ParentEdge(); kind != edge.CommClause_Comm || code.Received(stmt.Node()) == nil {
		return false
	}
	ch.receives = append(ch.receives, stmt.Parent())
	if code.FunctionAround(stmt) == ch.function {
		return true
	}
	// Any other function might be called again, and receive then.
	g := ch.goroutineAround(stmt)
	return g != nil && g.body == code.FunctionAround(stmt).Node().(*ast.FuncLit).Body && ch.startsOnce(*g)
}

func (ch *channel) followArgument(at inspector.Cursor, index int, in *goroutine) bool {
	call := at.Node().(*ast.CallExpr)
	if ch.CallTo(call, "close", "len", "cap") != nil {
		ch.closed = ch.closed || ch.Callee(call) == "close"
		// The sender's own close comes after its send, with a buffer or without.
		ch.watched = ch.watched || ch.Callee(call) != "close" || in == nil && ch.goroutineAround(at) == nil
		return true
	}
	function, known := ch.Function(call.Fun)
	if _, isGo := at.Parent().Node().(*ast.GoStmt); !isGo || !known || in != nil {
		return false
	}
	var parameters []*ast.Ident
	for _, field := range function.Type.Params.List {
		parameters = slices.Concat(parameters, field.Names)
	}
	// A method expression has its receiver among the arguments.
	return len(parameters) == len(call.Args) && ch.Element(parameters[index]) != nil &&
		ch.follow(ch.Var(parameters[index]), &goroutine{at.Parent(), function.Body})
}

// startsOnce reports whether a goroutine starts at most once for each channel.
func (ch *channel) startsOnce(g goroutine) bool {
	loop, inLoop := code.LoopAround(g.start)
	return code.FunctionAround(g.start) == ch.function && (!inLoop || code.Within(ch.variable, loop.Node()))
}
