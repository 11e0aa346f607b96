package held

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// syncMethods are known by name, on a type of package sync or on one that was not read.
var syncMethods = map[string]Kind{
	"Lock": Lock, "TryLock": Lock, "RLock": RLock, "TryRLock": RLock, "Unlock": Unlock, "RUnlock": RUnlock,
	"Acquire": Acquire, "TryAcquire": Acquire, "Release": Release,
	"Wait": Wait, "Done": Done, "Go": Go, "TryGo": Go, "Signal": Signal, "Broadcast": Signal,
	"Commit": Finish, "Rollback": Finish, "Close": Finish,
	"SetMaxOpenConns": SetLimit, "SetLimit": SetLimit,
}

var (
	// These run the function that they are given before they return.
	callsBack  = regexp.MustCompile(`^(Do|Run|Range|Walk.*|.*Func|Slice.*|Update|View|Transaction|Retry.*|ForEach|Test)$`)
	keepsFunc  = regexp.MustCompile(`^(Handle|Handler|After|Once)Func$`)
	takesConn  = regexp.MustCompile(`^(Begin(Tx)?x?|Connx?|Queryx?(Context)?)$`)
	takesBody  = regexp.MustCompile(`^(Get|Post|PostForm|Do|RoundTrip)$`)
	routeStart = regexp.MustCompile(`^([A-Z]+ +)?/`)
)

// call indexes a call, and returns an object whose parts are the results.
func (x *indexer) call(call *ast.CallExpr, site callSite) *Object {
	site.Place, site.node = x.here(call.Lparen), call
	fun := ast.Unparen(call.Fun)
	if name, ok := fun.(*ast.Ident); ok {
		if _, builtin := x.info.Uses[name].(*types.Builtin); builtin {
			return x.returning(x.builtin(name.Name, call))
		}
	}
	if x.info.Types[fun].IsType() && len(call.Args) == 1 {
		return x.returning(x.value(call.Args[0]))
	}
	x.noteRoute(call)
	x.noteConstructor(call)
	if method, ok := fun.(*ast.SelectorExpr); ok && x.isForeign(method) {
		return x.returning(x.foreignCall(method, site))
	}
	site.value, site.static = x.value(fun), x.staticCallee(fun)
	if site.value == nil {
		site.value = x.unknown()
	}
	signature, _ := x.info.TypeOf(fun).(*types.Signature)
	for i, argument := range call.Args {
		value, target := x.value(argument), site.value.part(parameter(i))
		if signature != nil && signature.Params().Len() > 0 {
			last := signature.Params().Len() - 1
			t := signature.Params().At(min(i, last)).Type()
			if list, ok := t.(*types.Slice); ok && signature.Variadic() && i >= last && !call.Ellipsis.IsValid() {
				t, target = list.Elem(), site.value.part(parameter(last)).part(element)
			}
			if !x.worthFollowing(t) {
				value.escape()
				continue
			}
		}
		merge(target, value)
	}
	x.addCall(site)
	return site.value
}

func (x *indexer) addCall(site callSite) {
	if x.in != nil {
		x.in.calls = append(x.in.calls, &site)
	}
}

func (x *indexer) returning(value *Object) *Object {
	results := x.newObject()
	merge(results.part(result(0)), value)
	return results
}

func (x *indexer) staticCallee(fun ast.Expr) *Func {
	var declared types.Object
	switch fun := fun.(type) {
	case *ast.FuncLit:
		return x.byNode[fun]
	case *ast.Ident:
		declared = x.info.Uses[fun]
	case *ast.SelectorExpr:
		declared = x.member(fun)
	}
	if function, ok := declared.(*types.Func); ok {
		return x.byDecl[function.Origin()]
	}
	return nil
}

// isForeign reports whether the function is of package sync, or has no source here.
func (x *indexer) isForeign(fun *ast.SelectorExpr) bool {
	member := x.member(fun)
	if method, ok := member.(*types.Func); ok && !fromSync(member) {
		if x.isLockOf(method) {
			return true
		}
		return len(x.named(method).find().funcs) == 0
	}
	return member == nil || fromSync(member)
}

func (x *indexer) builtin(name string, call *ast.CallExpr) *Object {
	arguments := x.values(call.Args, 0)
	switch {
	case len(arguments) == 0:
	case name == "make":
		object := x.newObject()
		object.made = []Place{x.here(call.Pos())}
		object.buffered = len(call.Args) > 1 && types.ExprString(call.Args[1]) != "0"
		return object
	case name == "close":
		x.record(Close, arguments[0], call.Args[0], call, call.Lparen)
	case name == "copy" || name == "append" && call.Ellipsis.IsValid():
		merge(arguments[0], arguments[len(arguments)-1])
		return arguments[len(arguments)-1]
	case name == "append":
		for _, item := range arguments[1:] {
			merge(arguments[0].part(element), item)
		}
		return arguments[0]
	}
	return nil
}

// foreignCall indexes a call into code that was not read, and returns its first result.
func (x *indexer) foreignCall(fun *ast.SelectorExpr, site callSite) *Object {
	call, name := site.node, fun.Sel.Name
	operand, arguments, returned := x.operand(fun), x.values(call.Args, 0), x.unknown()
	kind := syncMethods[name]
	switch {
	case name == "NewCond" && len(arguments) == 1:
		returned.escapes = false
		merge(returned.part("L"), arguments[0])
		return returned
	case name == "Done" && !fromSync(x.member(fun)):
		returned.cancel = true
		return returned
	case name == "After" || name == "Tick":
		returned.timer = true
	case name == "Add" && fromSync(x.member(fun)) && len(call.Args) == 1 &&
		strings.HasPrefix(types.ExprString(call.Args[0]), "-"):
		kind = Done
	case (name == "ReadAll" || name == "Copy") && len(arguments) > 0 && arguments[len(arguments)-1] != nil:
		// A body that is read to its end gives its connection back.
		x.record(Finish, arguments[len(arguments)-1], call.Args[len(arguments)-1], call, call.Lparen)
		return returned
	}
	if kind != 0 && operand != nil {
		op := x.record(kind, operand, fun.X, call, call.Lparen)
		op.mayFail = kind == Acquire || strings.HasPrefix(name, "Try")
	}
	for i, argument := range arguments {
		runsNow := callsBack.MatchString(name) && !keepsFunc.MatchString(name)
		_, isFunc := x.info.TypeOf(call.Args[i]).(*types.Signature)
		if argument != nil && (kind == Go || runsNow && isFunc) {
			site.value, site.static, site.spawns, site.callback = argument, x.staticCallee(call.Args[i]), kind == Go, kind != Go
			x.addCall(site)
		} else {
			argument.escape()
		}
	}
	return returned
}

// noteRoute names the handlers in a call such as mux.HandleFunc("/orders", logged(s.orders)).
func (x *indexer) noteRoute(call *ast.CallExpr) {
	fun, ok := call.Fun.(*ast.SelectorExpr)
	if !ok || len(call.Args) < 2 {
		return
	}
	literal, ok := call.Args[0].(*ast.BasicLit)
	if !ok {
		return
	}
	route, _ := strconv.Unquote(literal.Value)
	if !routeStart.MatchString(route) {
		return
	}
	if method := strings.ToUpper(fun.Sel.Name); slices.Contains([]string{"GET", "POST", "PUT", "PATCH", "DELETE"}, method) {
		route = method + " " + route
	}
	handler := call.Args[len(call.Args)-1]
	for {
		wrapper, ok := handler.(*ast.CallExpr)
		if !ok || len(wrapper.Args) == 0 {
			break
		}
		handler = wrapper.Args[len(wrapper.Args)-1]
	}
	if f := x.staticCallee(handler); f != nil && f.Route == "" {
		f.Route = route
	}
}
