package tinygo

import (
	_ "embed"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/schedscope/schedscope/internal/loops/code"
	"github.com/schedscope/schedscope/vet/internal/check"
)

//go:embed doc.go
var doc string

// Analyzer is the tinygo pass.
var Analyzer = check.New("tinygo", doc, find, (*ast.GoStmt)(nil), (*ast.CallExpr)(nil))

const (
	// fewElements cost a few microseconds at most, however they are run.
	fewElements = 16
	// A body is tiny up to this many operations of about a nanosecond, which is
	// well under the cost of its goroutine.
	maxOperations = 150
	// mathCall is the number of operations that a function such as math.Sin counts for.
	mathCall = 25
)

func find(pkg *code.Package, c inspector.Cursor) []check.Finding {
	started, _ := pkg.Started(c.Node())
	if started == nil {
		return nil
	}
	loop, ok := code.LoopAround(c)
	if !ok || !overElements(pkg, loop) {
		return nil
	}
	function, ok := pkg.Function(started)
	body := scale{Package: pkg}
	if !ok || !body.weigh(function.Body) || !body.computes {
		return nil
	}
	end := started.End()
	if literal, ok := started.(*ast.FuncLit); ok {
		end = literal.Body.Lbrace + 1
	}
	return []check.Finding{{
		At:      code.Between(c.Node().Pos(), end),
		Problem: "this starts a goroutine for each element, which costs more than the arithmetic in it",
		Advice:  "use a plain loop, or par.For if there are very many elements",
		Related: []analysis.RelatedInformation{check.Related("the loop", code.Header(loop.Node()))},
	}}
}

// overElements reports whether a loop may make many passes in quick succession.
func overElements(pkg *code.Package, loop inspector.Cursor) bool {
	// One that sleeps is paced, and one that waits has only a few goroutines at a time.
	if code.Has(code.Own(loop.Node()), func(call *ast.CallExpr) bool {
		return pkg.Callee(call) == "time.Sleep" || code.LastName(pkg.Callee(call)) == "Wait"
	}) {
		return false
	}
	if n, ok := pkg.MaxIterations(loop.Node()); ok && n <= fewElements {
		_, nested := code.LoopAround(loop)
		return nested
	}
	var bound ast.Expr
	switch stmt := loop.Node().(type) {
	case *ast.RangeStmt:
		bound = stmt.X
		if element := pkg.Element(bound); element != nil && element.String() == "time.Time" {
			return false
		}
	case *ast.ForStmt:
		if bound = stmt.Cond; bound == nil || stmt.Post == nil {
			return false
		}
	}
	return !code.Has(code.Own(bound), func(e ast.Expr) bool {
		return pkg.CallTo(pkg.Value(e), "runtime.NumCPU", "runtime.GOMAXPROCS") != nil
	})
}

// A scale adds up the operations of a body and of the functions that it calls.
type scale struct {
	*code.Package
	operations int
	computes   bool // there is a result, so the goroutine is not just a signal
}

// weigh reports whether the body is known to be tiny. The limit also ends recursion.
func (s *scale) weigh(body *ast.BlockStmt) bool {
	for node := range ast.Preorder(body) {
		switch node := node.(type) {
		case *ast.ForStmt, *ast.RangeStmt, *ast.SelectStmt, *ast.SendStmt, *ast.GoStmt, *ast.LabeledStmt:
			return false
		case *ast.UnaryExpr:
			if node.Op == token.ARROW {
				return false
			}
		case *ast.BinaryExpr:
			s.operations++
			if s.isText(node.X) && s.TypesInfo.Types[node].Value == nil {
				return false
			}
		case *ast.AssignStmt:
			s.operations++
			s.computes = s.computes || node.Tok != token.DEFINE && slices.ContainsFunc(node.Lhs, func(e ast.Expr) bool {
				return types.ExprString(e) != "_"
			})
			if node.Tok == token.ADD_ASSIGN && s.isText(node.Lhs[0]) {
				return false
			}
		case *ast.IncDecStmt:
			s.operations++
			s.computes = true
		case *ast.CallExpr:
			s.operations++
			if s.operations > maxOperations || !s.weighCall(node) {
				return false
			}
		}
	}
	return s.operations <= maxOperations
}

func (s *scale) weighCall(call *ast.CallExpr) bool {
	if s.IsConversion(call) {
		return s.isText(call) == s.isText(call.Args[0]) // to or from a string, it copies
	}
	switch name := s.Callee(call); {
	case slices.Contains([]string{"len", "cap", "min", "max", "real", "imag", "complex", "sync.WaitGroup.Done"}, name),
		strings.HasPrefix(name, "math/bits."):
		return true
	case strings.HasPrefix(name, "sync/atomic."):
		s.computes = true
		return true
	case strings.HasPrefix(name, "math."):
		s.operations += mathCall
		return true
	}
	if _, literal := call.Fun.(*ast.FuncLit); literal { // weighed where it stands
		return true
	}
	function, ok := s.Function(call.Fun)
	return ok && s.weigh(function.Body)
}

// isText reports whether e is a string, whose length the cost depends on.
func (s *scale) isText(e ast.Expr) bool {
	t := s.TypesInfo.TypeOf(e)
	if t == nil {
		return false
	}
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsString != 0
}
