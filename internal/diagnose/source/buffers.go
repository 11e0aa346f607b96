package source

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// largeBuffer is the size from which a read or a write is not small. It is bufio's default.
const largeBuffer = 4096

// PassesLargeBuffer reports whether a call on the frame's line is given a slice that is made with a large constant
// length: in the same function, or if that makes none by the name, elsewhere in the file.
func (t *Tree) PassesLargeBuffer(frame summary.Frame) bool {
	f := t.source(frame)
	body := f.scopeOf(frame).body
	if body == nil {
		return false
	}
	var passed []string
	inspectOwn(body, func(node ast.Node) {
		if call, ok := node.(*ast.CallExpr); ok && f.spans(call, frame.Line) {
			for _, arg := range call.Args {
				if part, ok := arg.(*ast.SliceExpr); ok {
					arg = part.X
				}
				passed = append(passed, lastName(arg))
			}
		}
	})
	lengths := madeLengths(body, passed)
	if len(lengths) == 0 {
		lengths = madeLengths(f.syntax, passed)
	}
	return slices.ContainsFunc(lengths, f.isLarge)
}

// madeLengths returns the length in each call of make, under root, whose result is assigned to one of the names.
func madeLengths(root ast.Node, names []string) (lengths []ast.Expr) {
	for node := range ast.Preorder(root) {
		assign, ok := node.(*ast.AssignStmt)
		if !ok || !slices.Contains(names, lastName(assign.Lhs[0])) {
			continue
		}
		if call, ok := assign.Rhs[0].(*ast.CallExpr); ok && lastName(call.Fun) == "make" && len(call.Args) > 1 {
			lengths = append(lengths, call.Args[1])
		}
	}
	return lengths
}

// isLarge reports whether a length, or the declaration in the file that it names, is a large constant.
func (f *file) isLarge(length ast.Expr) bool {
	name := types.ExprString(length)
	for node := range ast.Preorder(f.syntax) {
		if spec, ok := node.(*ast.ValueSpec); ok && len(spec.Values) == 1 && spec.Names[0].Name == name {
			length = spec.Values[0]
		}
	}
	size, err := types.Eval(f.fset, nil, token.NoPos, types.ExprString(length))
	if err != nil || size.Value == nil || size.Value.Kind() != constant.Int {
		return false
	}
	return constant.Compare(size.Value, token.GEQ, constant.MakeInt64(largeBuffer))
}
