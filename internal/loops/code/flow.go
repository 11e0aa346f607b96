package code

import (
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"
)

// Own yields root and the nodes in it, leaving out the insides of function literals.
func Own(root ast.Node) iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) {
		more := true
		ast.Inspect(root, func(n ast.Node) bool {
			more = more && (n == nil || yield(n))
			_, literal := n.(*ast.FuncLit)
			return more && !literal
		})
	}
}

// Has reports whether any of the nodes satisfies is.
func Has[N ast.Node](nodes iter.Seq[ast.Node], is func(N) bool) bool {
	for node := range nodes {
		if n, ok := node.(N); ok && is(n) {
			return true
		}
	}
	return false
}

// Any accepts every node, for Has.
func Any[N ast.Node](N) bool { return true }

// Around returns the nearest node around c that has one of the types. It does
// not look beyond the function that c is in.
func Around(c inspector.Cursor, kinds ...ast.Node) (inspector.Cursor, bool) {
	function := FunctionAround(c)
	for around := range c.Parent().Enclosing(kinds...) {
		return around, function.Contains(around)
	}
	return c, false
}

// FunctionAround returns the function declaration or literal that c is in, or else its file.
func FunctionAround(c inspector.Cursor) inspector.Cursor {
	for around := range c.Parent().Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil), (*ast.File)(nil)) {
		return around
	}
	return c
}

// LoopAround returns the innermost loop around c in its function.
func LoopAround(c inspector.Cursor) (inspector.Cursor, bool) {
	return Around(c, (*ast.ForStmt)(nil), (*ast.RangeStmt)(nil))
}

// InMain reports whether c is directly in the function that ends the program.
func (p *Package) InMain(c inspector.Cursor) bool {
	decl, ok := FunctionAround(c).Node().(*ast.FuncDecl)
	return ok && decl.Recv == nil && decl.Name.Name == "main" && p.Pkg.Name() == "main"
}

// LoopBody returns the body of a for or range statement.
func LoopBody(loop ast.Node) *ast.BlockStmt {
	if r, ok := loop.(*ast.RangeStmt); ok {
		return r.Body
	}
	return loop.(*ast.ForStmt).Body
}

type span struct{ pos, end token.Pos }

func (s span) Pos() token.Pos { return s.pos }
func (s span) End() token.Pos { return s.end }

// Between returns the range from pos to end.
func Between(pos, end token.Pos) analysis.Range { return span{pos, end} }

// Header returns a loop up to its opening brace.
func Header(loop ast.Node) analysis.Range { return span{loop.Pos(), LoopBody(loop).Lbrace + 1} }

// MaxIterations returns the most iterations that a loop makes, if its header shows that.
func (p *Package) MaxIterations(loop ast.Node) (int64, bool) {
	if r, ok := loop.(*ast.RangeStmt); ok {
		if array, ok := p.TypeOf(r.X).(*types.Array); ok {
			return array.Len(), true
		}
		if literal, ok := p.Value(r.X).(*ast.CompositeLit); ok && len(literal.Elts) > 0 {
			return int64(len(literal.Elts)), true
		}
		return p.Int(r.X)
	}
	f := loop.(*ast.ForStmt)
	start, ok := f.Init.(*ast.AssignStmt)
	if !ok || f.Cond == nil {
		return 0, false
	}
	from, ok := p.Int(start.Rhs[0])
	for node := range Own(f.Cond) {
		if test, is := node.(*ast.BinaryExpr); is && ok && p.Var(test.X) != nil && p.Var(test.X) == p.Var(start.Lhs[0]) {
			to, known := p.Int(test.Y)
			return max(to-from, from-to), known
		}
	}
	return 0, false
}

// Target returns the statement that a break or continue refers to, or nil for another branch.
func (p *Package) Target(branch inspector.Cursor) ast.Node {
	stmt := branch.Node().(*ast.BranchStmt)
	if stmt.Tok != token.BREAK && stmt.Tok != token.CONTINUE {
		return nil
	}
	for around := range branch.Enclosing() {
		switch node := around.Node().(type) {
		case *ast.LabeledStmt:
			if stmt.Label != nil && stmt.Label.Name == node.Label.Name {
				return node.Stmt
			}
		case *ast.ForStmt, *ast.RangeStmt:
			if stmt.Label == nil {
				return node
			}
		case *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
			if stmt.Label == nil && stmt.Tok == token.BREAK {
				return node
			}
		}
	}
	return nil
}

// Leaves reports whether the statement at c is a return or a branch out of loop.
func (p *Package) Leaves(c inspector.Cursor, loop ast.Node) bool {
	switch stmt := c.Node().(type) {
	case *ast.ReturnStmt:
		return true
	case *ast.BranchStmt:
		if stmt.Tok == token.GOTO {
			return !Within(p.TypesInfo.Uses[stmt.Label], loop)
		}
		target := p.Target(c)
		return target != nil && (target.Pos() < loop.Pos() || target == loop && stmt.Tok == token.BREAK)
	}
	return false
}

// Aborts reports whether a statement panics, or ends the program or a test.
func (p *Package) Aborts(stmt ast.Stmt) bool {
	expr, ok := stmt.(*ast.ExprStmt)
	if !ok {
		return false
	}
	call, ok := expr.X.(*ast.CallExpr)
	if !ok {
		return false
	}
	name := p.Callee(call)
	return name == "panic" || name == "os.Exit" ||
		slices.Contains([]string{"Fatal", "Fatalf", "Fatalln", "FailNow", "Panic", "Panicf", "Panicln"}, LastName(name))
}

// LastName returns the "Lock" of "sync.Mutex.Lock".
func LastName(callee string) string { return callee[strings.LastIndex(callee, ".")+1:] }

// Started returns the function that a node runs on a new goroutine, with its
// arguments. The node is a go statement, or a call of a group's Go method.
func (p *Package) Started(node ast.Node) (function ast.Expr, args []ast.Expr) {
	if stmt, ok := node.(*ast.GoStmt); ok {
		return stmt.Call.Fun, stmt.Call.Args
	}
	if call, ok := node.(*ast.CallExpr); ok && p.CallTo(call, "sync.WaitGroup.Go", "golang.org/x/sync/errgroup.Group.Go",
		"github.com/sourcegraph/conc.WaitGroup.Go") != nil {
		return call.Args[len(call.Args)-1], nil
	}
	return nil, nil
}
