package held

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
)

var (
	closes = regexp.MustCompile(`^(Close|Stop|GracefulStop|Shutdown|Release|Cancel|Disconnect|Unsubscribe|Drain)`)
	// A generated client only borrows its connection.
	borrows = regexp.MustCompile(`\.New\w*Client$`)
)

// handle is a value with a Close, and what one function does with it.
type handle struct {
	*Program
	f    *Func
	name string
	// made is the statement that declares its first variable, if it has one.
	made    *ast.AssignStmt
	closers []closer
	// handedOn is set if other code may keep it.
	handedOn, returned bool
}

// closer is a Close that has run, or has been arranged for, in the rest of its block.
type closer struct {
	line  int
	block ast.Node
}

// handleOf follows an expression's result, or else the receiver of its call if the function has made that itself.
// It returns nil if neither can be closed.
func (p *Program) handleOf(f *Func, expr ast.Expr) *handle {
	h := &handle{Program: p, f: f, name: "it"}
	if t := p.info.TypeOf(expr); t == nil || canBeClosed(t) {
		h.follow(expr)
		return h
	}
	call, _ := expr.(*ast.CallExpr)
	if call == nil {
		return nil
	}
	method, _ := call.Fun.(*ast.SelectorExpr)
	if method == nil {
		return nil
	}
	name, _ := method.X.(*ast.Ident)
	receiver := p.info.Uses[name]
	if receiver == nil || !canBeClosed(receiver.Type()) {
		return nil
	}
	for node := range ast.Preorder(f.body) {
		if made, ok := node.(*ast.AssignStmt); ok && isNew(made.Rhs[0]) && h.declaredBy(made) == receiver {
			h.follow(made.Rhs[0])
			return h
		}
	}
	return nil
}

func (h *handle) declaredBy(assign *ast.AssignStmt) types.Object {
	name, _ := assign.Lhs[0].(*ast.Ident)
	return h.info.Defs[name]
}

// follow notes what becomes of an expression that is the handle, or a client around it.
func (h *handle) follow(expr ast.Node) {
	path := enclosing(h.f.body, expr)
	for _, node := range path {
		if _, spawned := node.(*ast.GoStmt); spawned {
			h.handedOn = true
		}
	}
	switch parent := path[len(path)-1].(type) {
	case *ast.UnaryExpr, *ast.ParenExpr, *ast.KeyValueExpr:
		h.follow(parent)
	case *ast.CompositeLit:
		h.followIf(parent.Type != nil && types.ExprString(parent.Type) == "http.Client", parent)
	case *ast.CallExpr:
		h.followIf(borrows.MatchString(types.ExprString(parent.Fun)), parent)
	case *ast.SelectorExpr:
		if closes.MatchString(parent.Sel.Name) {
			h.closers = append(h.closers, closer{h.line(expr.Pos()), innermostBlock(path)})
		}
	case *ast.AssignStmt:
		h.followVariable(parent)
	case *ast.ReturnStmt:
		h.returned = true
	case *ast.BinaryExpr, *ast.ExprStmt:
	default:
		h.handedOn = true
	}
}

func (h *handle) followIf(wraps bool, wrapper ast.Node) {
	if wraps {
		h.follow(wrapper)
	} else {
		h.handedOn = true
	}
}

func (h *handle) followVariable(assign *ast.AssignStmt) {
	variable := h.declaredBy(assign)
	if variable == nil || len(assign.Rhs) != 1 {
		h.handedOn = true
		return
	}
	if h.made == nil {
		h.made, h.name = assign, variable.Name()
	}
	for _, use := range h.usesOf(h.f, assign.Lhs[0]) {
		h.follow(use)
	}
}

// leftOpen returns the first way out after an expression that no Close comes before, if there is one.
func (h *handle) leftOpen(after ast.Expr) Place {
	// It lives until the end of its block, and is nothing to close if the call that makes it fails.
	scope, from := ast.Node(h.f.body), h.line(after.End())
	if h.made != nil {
		path := enclosing(h.f.body, h.made)
		scope = path[len(path)-1]
		if check := errorCheck(scope, h.made); check != nil {
			from = max(from, h.line(check.End())+1)
		}
	}
	var lines []int
	for _, e := range h.flowOf(h.f).exits {
		if e.line >= from && h.covers(scope, e.line) && (e.loop == nil || e.loop.Pos() < scope.Pos()) {
			lines = append(lines, e.line)
		}
	}
	if scope != h.f.body {
		lines = append(lines, h.line(scope.End()))
	}
	for _, line := range lines {
		if !slices.ContainsFunc(h.closers, func(c closer) bool { return c.line <= line && h.covers(c.block, line) }) {
			return Place{h.f, line}
		}
	}
	return Place{}
}

// canBeClosed is also true of a type that was not read.
func canBeClosed(t types.Type) bool {
	if results, ok := t.(*types.Tuple); ok {
		return results.Len() > 0 && canBeClosed(results.At(0).Type())
	}
	if pointer, ok := t.(*types.Pointer); ok && pointer.Elem() == types.Typ[types.Invalid] {
		return true
	}
	if basic, ok := t.(*types.Basic); ok {
		return basic.Kind() == types.Invalid
	}
	for method := range types.NewMethodSet(t).Methods() {
		if closes.MatchString(method.Obj().Name()) {
			return true
		}
	}
	return false
}

// errorCheck returns the if statement that follows an assignment with two results.
func errorCheck(scope ast.Node, made *ast.AssignStmt) *ast.IfStmt {
	block, ok := scope.(*ast.BlockStmt)
	if !ok || len(made.Lhs) < 2 {
		return nil
	}
	if next := slices.Index(block.List, ast.Stmt(made)) + 1; next < len(block.List) {
		check, _ := block.List[next].(*ast.IfStmt)
		return check
	}
	return nil
}

// innermostBlock does not look into closures, since one that closes is deferred or started for that purpose.
func innermostBlock(path []ast.Node) (block ast.Node) {
	for _, node := range path {
		switch node.(type) {
		case *ast.FuncLit:
			return block
		case *ast.BlockStmt, *ast.CaseClause, *ast.CommClause:
			block = node
		}
	}
	return block
}
