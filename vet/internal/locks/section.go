package locks

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/schedscope/schedscope/internal/loops/code"
)

// maxCallDepth bounds the walk into the package's own functions, and ends recursion.
const maxCallDepth = 3

// A Call is made while a mutex is held.
type Call struct {
	*ast.CallExpr
	Outer *ast.CallExpr // the call that leads to it in the function that took the lock, which may be itself
	Held  Mutex         // as the call's own function names it, or nil if it has no name there
}

// CallsUnder returns the calls between a call of Lock or RLock and the release of its mutex, in the
// package's own functions too. It stops where the mutex may have been released, and at the end of the lock's block.
func CallsUnder(pkg *code.Package, lock *ast.CallExpr) []Call {
	mutex, _ := Operation(pkg, lock)
	stmt := pkg.Cursor(lock).Parent()
	kind, _ := stmt.ParentEdge()
	if mutex == nil || kind != edge.BlockStmt_List && kind != edge.CaseClause_Body && kind != edge.CommClause_Body {
		return nil
	}
	if _, ok := stmt.Node().(*ast.ExprStmt); !ok {
		return nil
	}
	var calls []Call
	s := section{Package: pkg, field: mutex.Field(), held: mutex, calls: &calls}
	for next, ok := stmt.NextSibling(); ok && s.walk(next.Node()); next, ok = next.NextSibling() {
	}
	return calls
}

// A section walks the part of one function that runs under the lock.
type section struct {
	*code.Package
	field *types.Var
	held  Mutex
	outer *ast.CallExpr
	depth int
	calls *[]Call
}

// walk records the calls in a node in the order in which they run, and reports whether the mutex is still held.
func (s section) walk(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.GoStmt, *ast.FuncLit:
		return !s.mayRelease(node)
	case *ast.DeferStmt:
		return s.depth == 0 || !s.mayRelease(node)
	case *ast.IfStmt:
		if s.depth > 0 && s.testsFlag(node.Cond) { // the caller may well switch this branch off
			return !s.mayRelease(node)
		}
	}
	held := true
	for child := range s.Cursor(node).Children() {
		switch branch := child.Node().(type) {
		case *ast.CaseClause, *ast.CommClause:
			held = s.walkBranch(branch) && held
		default:
			if kind, _ := child.ParentEdge(); kind == edge.IfStmt_Body || kind == edge.IfStmt_Else {
				held = s.walkBranch(branch) && held
			} else if !s.walk(branch) {
				return false
			}
		}
	}
	switch node := node.(type) {
	case *ast.CallExpr:
		return s.call(node)
	case *ast.AssignStmt:
		return !slices.ContainsFunc(node.Lhs, func(target ast.Expr) bool { return s.held.under(pathOf(s.Package, target)) })
	}
	return held
}

// walkBranch walks one alternative. A release before a return leaves the mutex held on the other paths.
func (s section) walkBranch(branch ast.Node) bool {
	if s.walk(branch) {
		return true
	}
	last, _ := s.Cursor(branch).LastChild()
	_, returns := last.Node().(*ast.ReturnStmt)
	jump, jumps := last.Node().(*ast.BranchStmt)
	return s.depth == 0 && (returns || jumps && jump.Tok == token.CONTINUE)
}

func (s section) call(call *ast.CallExpr) bool {
	if s.depth == 0 {
		s.outer = call
	}
	if s.releases(call) {
		return false
	}
	*s.calls = append(*s.calls, Call{call, s.outer, s.held})
	if mutex, method := Operation(s.Package, call); method == "Lock" && slices.Equal(mutex, s.held) {
		return false // it never returns
	}
	function, known := s.Function(call.Fun)
	if !known || s.depth == maxCallDepth {
		return true
	}
	if callee := typeutil.StaticCallee(s.TypesInfo, call); callee != nil {
		s.held = s.held.inCallee(s.Package, call, callee.Origin().Signature())
	}
	s.depth++
	return s.walk(function.Body)
}

// releases reports whether a call unlocks the same field, of this value or of another.
func (s section) releases(call *ast.CallExpr) bool {
	mutex, method := Operation(s.Package, call)
	return (method == "Unlock" || method == "RUnlock") && mutex.Field() == s.field
}

func (s section) mayRelease(node ast.Node) bool { return code.Has(ast.Preorder(node), s.releases) }

// testsFlag reports whether a condition reads a bool that is a parameter, or a field of an options struct.
func (s section) testsFlag(cond ast.Expr) bool {
	return code.Has(code.Own(cond), func(e ast.Expr) bool {
		path := pathOf(s.Package, e)
		if path == nil || path[0].Kind() != types.ParamVar || s.TypeOf(e) != types.Typ[types.Bool] {
			return false
		}
		_, shared := path[0].Type().Underlying().(*types.Pointer)
		return !shared
	})
}
