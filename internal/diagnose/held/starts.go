package held

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// Start is a line of the user's code that makes a library start goroutines.
type Start struct {
	Place
	// Handle names what stops them, if the function has it to itself.
	Handle string
	// LeftOpen is a way out that neither closes the handle nor hands it on. Its Func is nil if there is none.
	LeftOpen Place
}

// opens matches the constructors of what usually has to be closed.
var opens = regexp.MustCompile(
	`^(Open|Dial|Connect)|^New(\w*(Client|Conn|Connection|Pool|Watcher|Reader|Writer|Consumer|Producer|Session))?$`)

// StartsOf follows the calls back from a library's function to the user's code. It returns the nearest calls.
func (p *Program) StartsOf(f *Func) (starts []Start) {
	seen := map[*Func]bool{f: true}
	for level := []*Func{f}; len(level) > 0 && len(starts) == 0; {
		var next []*Func
		for _, callee := range level {
			for _, call := range callee.callers {
				switch {
				case p.IsUsers(call.Func):
					starts = append(starts, p.starts(call.Place, call.node, deepestWrapper)...)
				case !seen[call.Func]:
					seen[call.Func], next = true, append(next, call.Func)
				}
			}
		}
		level = next
	}
	return starts
}

// StartsIn lists the user's calls of the constructors of a package, or of one above it.
// It stands in for StartsOf where the library's source was not read.
func (p *Program) StartsIn(pkg string) (starts []Start) {
	for _, call := range p.constructors {
		// The standard library's packages have no dot, and are no part of those above them.
		inside := strings.HasPrefix(pkg, call.pkg+"/") && strings.Contains(call.pkg, ".")
		if (pkg == call.pkg || inside) && p.IsUsers(call.Func) {
			starts = append(starts, p.starts(call.Place, call.node, deepestWrapper)...)
		}
	}
	return starts
}

// constructor is a call such as sql.Open or grpc.NewClient, or a literal of http.Transport.
type constructor struct {
	Place
	node ast.Expr
	pkg  string
}

func (x *indexer) noteConstructor(call *ast.CallExpr) {
	fun, ok := call.Fun.(*ast.SelectorExpr)
	if !ok || x.in == nil || !opens.MatchString(fun.Sel.Name) {
		return
	}
	name, _ := fun.X.(*ast.Ident)
	if imported, ok := x.info.Uses[name].(*types.PkgName); ok && imported.Imported().Path() != "net/http" {
		x.constructors = append(x.constructors, constructor{x.here(call.Lparen), call, imported.Imported().Path()})
	}
}

// noteTransport notices an http.Transport that keeps its idle connections for good.
func (x *indexer) noteTransport(literal *ast.CompositeLit) {
	if x.in == nil || literal.Type == nil || types.ExprString(literal.Type) != "http.Transport" {
		return
	}
	for _, item := range literal.Elts {
		if field, ok := item.(*ast.KeyValueExpr); ok &&
			slices.Contains([]string{"IdleConnTimeout", "DisableKeepAlives"}, types.ExprString(field.Key)) {
			return
		}
	}
	x.constructors = append(x.constructors, constructor{x.here(literal.Pos()), literal, "net/http"})
}

// starts looks at what becomes of an expression's handle. If it is returned, the function's callers have it to close.
func (p *Program) starts(at Place, expr ast.Expr, depth int) (starts []Start) {
	h := p.handleOf(at.Func, expr)
	if h == nil || h.handedOn {
		return []Start{{Place: at}}
	}
	if !h.returned {
		return []Start{{at, h.name, h.leftOpen(expr)}}
	}
	for _, call := range at.Func.callers {
		if depth > 0 {
			starts = append(starts, p.starts(call.Place, call.node, depth-1)...)
		}
	}
	if len(starts) == 0 {
		return []Start{{Place: at}}
	}
	return starts
}

// Callers returns f and the functions that lead to it within one goroutine.
func (f *Func) Callers() map[*Func]bool {
	found := map[*Func]bool{f: true}
	for queue := []*Func{f}; len(queue) > 0; queue = queue[1:] {
		for _, call := range queue[0].callers {
			if !call.spawns && !found[call.Func] {
				found[call.Func], queue = true, append(queue, call.Func)
			}
		}
	}
	return found
}

// ServesRequests reports whether an HTTP handler calls the function, or it is one.
func (f *Func) ServesRequests() bool {
	for caller := range f.Callers() {
		if slices.ContainsFunc(caller.signature.Params.List, func(field *ast.Field) bool {
			return types.ExprString(field.Type) == "http.ResponseWriter"
		}) {
			return true
		}
	}
	return false
}
