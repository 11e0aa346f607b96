package rewrite

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/fix/flow"
)

// planStdout gives a program one buffer for all of its standard output, which main flushes, as does each exit.
// It is for printing that is spread over functions. It returns nil unless the main package alone prints, and only writes.
func planStdout(p *flow.Program, stream ast.Expr) *buffering {
	var main *ast.FuncDecl
	var uses []ast.Expr
	var ways []ast.Stmt
	for _, file := range p.Files {
		found := usesIn(p, file.Syntax, stream)
		var fatal []ast.Stmt
		for statement := range flow.Inside[ast.Stmt](file.Syntax) {
			// A panic in main's goroutine runs the deferred flush.
			if exits(p, statement) && !strings.Contains(strings.ToLower(p.Callee(statement.(*ast.ExprStmt).X)), "panic") {
				fatal = append(fatal, statement)
			}
		}
		if len(found)+len(fatal) > 0 && (!file.Editable || file.Package != p.FileAt(stream.Pos()).Package) {
			return nil
		}
		uses, ways = append(uses, found...), append(ways, fatal...)
		for function := range flow.Inside[*ast.FuncDecl](file.Syntax) {
			if isMain(function) && file.Package == p.FileAt(stream.Pos()).Package {
				main = function
			}
		}
	}
	unsafe := func(use ast.Expr) bool { return redirect(p, use, writing, 0) == nil || goroutinesAt(p, use) > 0 }
	if main == nil || !p.Editable(main) || len(main.Body.List) == 0 || slices.ContainsFunc(uses, unsafe) {
		return nil
	}
	const buffer = "bufferedStdout"
	if lookUp(p, main, buffer) != nil || terminates(p, main.Body.List[len(main.Body.List)-1]) {
		return nil
	}
	caveat := "What is printed appears later, and is lost if the program is killed or a library ends it."
	return &buffering{at: stream, caveat: caveat, edit: func(e *editor, wrap func(ast.Node, string) string) {
		e.declare(main, "var "+buffer+" = "+wrap(main, e.use(main, "os", "Stdout")))
		e.deferFlush(buffer, main.Body.List[0])
		for _, use := range uses {
			redirect(p, use, writing, 0)(e, buffer)
		}
		for _, exit := range ways {
			e.before(exit, e.flushOrSay(buffer, exit))
		}
	}}
}
