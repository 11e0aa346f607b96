package rewrite

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/fix/flow"
)

// planReader buffers a stream in the nearest function that does all of its reading. A buffer reads
// ahead, so whatever read the stream afterwards without it would miss data.
func planReader(p *flow.Program, trail []ast.Expr) (_ *buffering, refusal error) {
	for _, use := range trail {
		scope, err := soleReader(p, use)
		if err == nil {
			var found *buffering
			if found, err = bufferReads(p, use, statements(scope)); err == nil {
				return found, nil
			}
		}
		refusal = cmp.Or(refusal, err)
	}
	for _, use := range trail {
		if loop := p.Loop(use); loop != nil && readsToTheEnd(p, loop, use) {
			if found, err := bufferReads(p, use, []ast.Stmt{statementAround(p, loop)}); err == nil {
				return found, nil
			}
		}
	}
	return nil, refusal
}

// readsToTheEnd reports whether only an error, such as io.EOF, ends a loop. Then nothing is left over in a buffer.
func readsToTheEnd(p *flow.Program, loop ast.Stmt, stream ast.Expr) bool {
	testsError := func(condition ast.Expr) bool {
		return flow.Has(condition, func(name *ast.Ident) bool { return typeName(p, name) == "error" })
	}
	open, ok := loop.(*ast.ForStmt)
	if !ok || open.Cond != nil && !testsError(open.Cond) || declaredIn(p, loop, stream) {
		return false
	}
	if slices.ContainsFunc(p.Reached(loop, helperDepth), (&region{Program: p, stream: stream}).namedIn) {
		return false
	}
	return !slices.ContainsFunc(waysOut(p, loop, open.Body), func(exit ast.Stmt) bool {
		if continues(p, exit, loop) {
			return false
		}
		check, ok := flow.Around[*ast.IfStmt](p, exit)
		afterError := ok && flow.Contains(loop, check) && flow.Contains(check.Body, exit) && testsError(check.Cond)
		return !exits(p, exit) && !afterError
	})
}

// soleReader returns the block outside which nothing reads a stream once that block has begun.
func soleReader(p *flow.Program, use ast.Expr) (ast.Node, error) {
	if streamName(p, use) == "os.Stdin" {
		function := declarationAround(p, use)
		_, body := flow.Parts(function)
		calls, escapes := p.Callers(function)
		for _, file := range p.Files {
			elsewhere := func(other ast.Expr) bool { return !flow.Contains(function, other) }
			if slices.ContainsFunc(usesIn(p, file.Syntax, use), elsewhere) {
				escapes = true
			}
		}
		if body == nil || escapes || len(calls) > 1 ||
			len(calls) == 1 && (p.Loop(calls[0]) != nil || !isMain(p.Function(calls[0]))) {
			return nil, errors.New("standard input may be read elsewhere too")
		}
		return body, nil
	}
	v := p.Object(use).(*types.Var)
	if err := owned(p, v, helperDepth); err != nil {
		return nil, err
	}
	if function, _ := p.Parameter(v); function != nil {
		_, body := flow.Parts(function)
		return body, nil
	}
	declared := statementAround(p, p.Declaration(v))
	if !is[*ast.AssignStmt](declared) && !is[*ast.DeclStmt](declared) {
		return nil, fmt.Errorf("%s is not declared by a statement of its own", v.Name())
	}
	return p.Parent(declared), nil
}

func isMain(function ast.Node) bool {
	declaration, ok := function.(*ast.FuncDecl)
	return ok && declaration.Recv == nil && declaration.Name.Name == "main"
}

// isAPI reports whether a function may have callers outside the program.
func isAPI(p *flow.Program, function ast.Node) bool {
	declaration, ok := function.(*ast.FuncDecl)
	if !ok {
		return false
	}
	home := p.Object(declaration.Name).Pkg()
	return declaration.Name.IsExported() && home.Name() != "main" && !strings.Contains(home.Path()+"/", "/internal/")
}

// owned checks that a variable holds a stream that was opened for it, or that its callers are done reading.
func owned(p *flow.Program, v *types.Var, depth int) error {
	others := fmt.Errorf("%s may be read elsewhere too", v.Name())
	function, index := p.Parameter(v)
	if function == nil {
		name := p.Declaration(v)
		isAlias := func(e ast.Expr) bool { return p.Object(e) != nil && p.Function(e) == p.Function(name) }
		borrowed := func(origin flow.Origin) bool {
			return !opens(p, origin.Expr) || slices.ContainsFunc(origin.Trail[1:], isAlias)
		}
		if v.Kind() != types.LocalVar || name == nil || slices.ContainsFunc(p.Origins(name), borrowed) {
			return others
		}
		return nil
	}
	calls, escapes := p.Callers(function)
	if escapes || len(calls) == 0 || depth == 0 || isAPI(p, function) {
		return others
	}
	for _, call := range calls {
		if index >= len(call.Args) || !handedOver(p, call.Args[index], depth-1) {
			return others
		}
	}
	return nil
}

// opens reports whether e gives a stream of its own, and not one more view of another.
func opens(p *flow.Program, e ast.Expr) bool {
	call, ok := e.(*ast.CallExpr)
	return ok &&
		!slices.ContainsFunc(call.Args, func(argument ast.Expr) bool { return hasMethod(p.Info.TypeOf(argument), "Read") })
}

// handedOver reports whether a use is the last that reads its stream, and happens once.
func handedOver(p *flow.Program, use ast.Expr, depth int) bool {
	if streamName(p, use) == "os.Stdin" {
		scope, err := soleReader(p, use)
		return err == nil && p.Loop(use) == nil && len(usesIn(p, scope, use)) == 1
	}
	v, ok := p.Object(use).(*types.Var)
	if !ok || owned(p, v, depth) != nil {
		return false
	}
	for node := p.Parent(use); node != nil && node.Pos() > v.Pos(); node = p.Parent(node) {
		if flow.LoopBody(node) != nil || is[*ast.FuncLit](node) && !is[*ast.GoStmt](p.Parent(p.Parent(node))) {
			return false
		}
	}
	return !slices.ContainsFunc(p.Uses(v), func(other ast.Expr) bool {
		return other != use && !unaffected(p, other, reading)
	})
}

// overByThen reports whether a use, such as a Seek, is done with the stream when its statement is.
func overByThen(p *flow.Program, use ast.Expr, statement ast.Stmt) bool {
	call, ok := flow.Around[*ast.CallExpr](p, use)
	return ok && p.Function(use) == p.Function(statement) && !startsGoroutines(p, statement) &&
		(methodOn(p, use) != "" || !keeps(p, use, helperDepth) && !mayHold(p.Info.TypeOf(call)))
}

func bufferReads(p *flow.Program, stream ast.Expr, scope []ast.Stmt) (*buffering, error) {
	var reads []ast.Expr
	var first ast.Stmt
	for _, statement := range scope {
		uses := usesIn(p, statement, stream)
		if first == nil && slices.ContainsFunc(uses, func(use ast.Expr) bool { return redirect(p, use, reading, 0) != nil }) {
			first = statement
		}
		for _, use := range uses {
			switch {
			case redirect(p, use, reading, 0) != nil:
				reads = append(reads, use)
			case unaffected(p, use, reading), p.Declaration(p.Object(use)) == use:
			case first == nil && overByThen(p, use, statement):
			default:
				return nil, fmt.Errorf("%s does more with it than read", place(p, use))
			}
		}
	}
	if first == nil || hasGoto(p, first) || sharedByGoroutines(p, stream) {
		return nil, errors.New("its reads can't be given one buffer")
	}
	return &buffering{at: stream, edit: func(e *editor, wrap func(ast.Node, string) string) {
		buffer := freshName(p, first, "buffered")
		e.before(first, buffer+" := "+wrap(first, e.spell(stream, first)))
		for _, use := range reads {
			redirect(p, use, reading, 0)(e, buffer)
		}
	}}, nil
}
