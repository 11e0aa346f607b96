package rewrite

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/fix/flow"
)

// checkEscapes refuses a write that could come after the last flush.
func (r *region) checkEscapes() error {
	for _, use := range slices.Concat(r.uses, r.holders) {
		for node := ast.Node(use); flow.Contains(r.span(), node); node = r.Parent(node) {
			if r.outlasts(node) {
				return fmt.Errorf("%s may write after the flush", place(r.Program, use))
			}
		}
	}
	return nil
}

// outlasts reports whether a write in a node could come after a flush that is put before it, or deferred.
func (r *region) outlasts(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.SendStmt:
		return true
	case *ast.FuncLit:
		return r.Callee(r.Parent(node)) == "time.AfterFunc"
	case *ast.DeferStmt:
		return !r.deferred
	case *ast.ReturnStmt:
		handsOut := slices.ContainsFunc(node.Results, func(result ast.Expr) bool {
			return r.touchedBy(result) && mayHold(r.Info.TypeOf(result))
		})
		return r.Function(node) == r.Function(r.statements[0]) && (!r.deferred || handsOut)
	case ast.Stmt:
		return exits(r.Program, node)
	}
	return false
}

// mayHold reports whether a value, or any of several, could refer to a stream.
func mayHold(t types.Type) bool {
	switch under := t.Underlying().(type) {
	case *types.Basic:
		return false
	case *types.Tuple:
		return slices.ContainsFunc(slices.Collect(under.Variables()), func(v *types.Var) bool { return mayHold(v.Type()) })
	}
	return !hasMethod(t, "Error")
}

// checkOthers refuses a region whose writes something else may be waiting for, or be mixed with.
func (r *region) checkOthers() error {
	if sharedByGoroutines(r.Program, r.stream) {
		return errors.New("several goroutines may write to it")
	}
	for _, statement := range r.statements {
		for _, code := range append(r.Reached(statement, helperDepth), statement) {
			if startsGoroutines(r.Program, code) {
				return fmt.Errorf("%s starts a goroutine, which may write too", place(r.Program, code))
			}
			if !flow.Contains(r.span(), code) && r.namedIn(code) {
				return fmt.Errorf("the function at %s uses it too", place(r.Program, code))
			}
		}
	}
	if r.has(func(node ast.Node) bool { return strings.HasSuffix(r.Callee(node), "Mutex).Unlock") }) {
		return cmp.Or(r.checkAwaited(), errors.New("it is written under a lock, so other code may use it in between"))
	}
	return r.checkAwaited()
}

func (r *region) checkAwaited() error {
	for _, statement := range r.statements {
		if err := checkSignals(r.Program, statement); err != nil {
			return err
		}
	}
	reads := func(node ast.Node) bool {
		call, ok := node.(*ast.CallExpr)
		return ok && r.Called(call) != nil &&
			slices.ContainsFunc([]string{"Read", "Scan", "Decode", "Fscan"}, func(verb string) bool {
				return strings.HasPrefix(r.Called(call).Name(), verb)
			})
	}
	receives := func(node ast.Node) bool {
		return reads(node) && r.Receiver(node.(*ast.CallExpr)) != nil &&
			isConnection(r.Program, r.Receiver(node.(*ast.CallExpr)))
	}
	if r.has(receives) && !r.isFile() {
		return awaitedf("the code at %s passes on what it receives, which would wait in a buffer", place(r.Program, r.span()))
	}
	for _, holder := range r.holders {
		if methodOn(r.Program, holder) == "Flush" && r.Loop(holder) != nil && isConnection(r.Program, r.stream) {
			return awaitedf("%s flushes, so the peer may be waiting for each piece", place(r.Program, holder))
		}
	}
	helperReads := slices.ContainsFunc(r.statements, func(statement ast.Stmt) bool {
		return slices.ContainsFunc(r.Reached(statement, helperDepth), func(helper ast.Node) bool {
			return flow.Has(helper, reads)
		})
	})
	if isConnection(r.Program, r.stream) && (r.has(reads) || helperReads) {
		return awaitedf("the code at %s also reads, and may wait for an answer to what it wrote", place(r.Program, r.span()))
	}
	return nil
}

// awaitedError refuses a buffer because something may be waiting for the data.
type awaitedError struct{ error }

func awaitedf(format string, args ...any) error { return awaitedError{fmt.Errorf(format, args...)} }

func isAwaited(err error) bool {
	_, ok := errors.AsType[awaitedError](err)
	return ok
}

func checkSignals(p *flow.Program, code ast.Node) error {
	for node := range ast.Preorder(code) {
		callee := p.Callee(node)
		if is[*ast.SendStmt](node) || callee == "close" || callee == "(*sync.WaitGroup).Done" ||
			strings.HasPrefix(callee, "(*sync.Cond).") {
			return awaitedf("%s signals other goroutines, which may expect the data to be written by then", place(p, node))
		}
	}
	return nil
}

// namedIn reports whether other code uses the same field or global variable.
func (r *region) namedIn(code ast.Node) bool {
	v, _ := r.Object(r.stream).(*types.Var)
	if v != nil && v.IsField() {
		return slices.ContainsFunc(r.Uses(v), func(use ast.Expr) bool { return flow.Contains(code, use) })
	}
	return (v == nil || v.Kind() == types.PackageVar) && len(usesIn(r.Program, code, r.stream)) > 0
}

func (r *region) isFile() bool {
	return !slices.ContainsFunc(r.Origins(r.stream), func(origin flow.Origin) bool {
		return !slices.Contains([]string{"os.Create", "os.CreateTemp", "os.OpenFile"}, r.Callee(origin.Expr))
	})
}

func isConnection(p *flow.Program, stream ast.Expr) bool {
	return slices.ContainsFunc(p.Origins(stream), func(origin flow.Origin) bool {
		return slices.ContainsFunc(origin.Trail, func(e ast.Expr) bool { return hasMethod(p.Info.TypeOf(e), "RemoteAddr") })
	})
}

// checkEnds refuses a region in which data could wait for a flush that does not come.
func (r *region) checkEnds() error {
	for _, statement := range r.statements {
		for loop := range flow.Inside[ast.Stmt](statement) {
			if flow.LoopBody(loop) != nil && r.touchedBy(loop) && r.isEndless(loop) {
				return awaitedf("the loop at %s never ends, so there is no time to flush", place(r.Program, loop))
			}
		}
	}
	waits := r.has(func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.UnaryExpr:
			return node.Op == token.ARROW
		case *ast.RangeStmt:
			return element(r.Program, node.X) != nil && r.queue(node) == nil
		}
		return r.Callee(node) == "time.Sleep"
	})
	if waits && isConnection(r.Program, r.stream) {
		return awaitedf("the code at %s waits between writes, and the peer would wait with it", place(r.Program, r.span()))
	}
	return nil
}

// queue returns the channel of a loop that can ask it, as its last step, whether more is waiting. Otherwise it is nil.
func (r *region) queue(node ast.Node) ast.Expr {
	loop, ok := node.(*ast.RangeStmt)
	if !ok || element(r.Program, loop.X) == nil || r.Object(loop.X) == nil || len(loop.Body.List) == 0 ||
		flow.Has(loop, func(branch *ast.BranchStmt) bool { return branch.Tok == token.CONTINUE }) {
		return nil
	}
	return loop.X
}

func (r *region) isEndless(loop ast.Stmt) bool {
	if slices.ContainsFunc(waysOut(r.Program, loop, loop), func(exit ast.Stmt) bool { return !r.afterFailedWrite(exit) }) ||
		breaks(r.Program, loop) {
		return false
	}
	if ranged, ok := loop.(*ast.RangeStmt); ok {
		return element(r.Program, ranged.X) != nil &&
			!slices.ContainsFunc(r.Calls("close"), func(call *ast.CallExpr) bool { return r.Shares(call.Args[0], ranged.X) })
	}
	return loop.(*ast.ForStmt).Cond == nil
}

func writesDirectly(p *flow.Program, use ast.Expr) bool {
	callee := p.Callee(p.Parent(use))
	return standardStream(p, use) != "" || methodOn(p, use) != "" || strings.HasPrefix(callee, "fmt.Fprint") ||
		callee == "io.WriteString"
}

// afterFailedWrite reports whether a way out is taken only once the buffer has failed.
// It then stays failed, so a flush is of no use.
func (r *region) afterFailedWrite(exit ast.Stmt) bool {
	if !onFailure(r.Program, exit) {
		return false
	}
	check := r.Parent(r.Parent(exit)).(*ast.IfStmt)
	return slices.ContainsFunc(r.uses, func(use ast.Expr) bool {
		write, ok := flow.Around[*ast.AssignStmt](r.Program, use)
		return ok && writesDirectly(r.Program, use) &&
			(check.Init == write || check.Init == nil && following(r.Program, write) == check) &&
			r.Object(write.Lhs[len(write.Lhs)-1]) == checkedError(r.Program, check)
	})
}

// keeps reports whether a call stores an argument somewhere other than in its results, as SetOutput does.
func keeps(p *flow.Program, argument ast.Expr, depth int) bool {
	call, ok := p.Parent(argument).(*ast.CallExpr)
	if !ok {
		return false
	}
	at, targets := slices.Index(call.Args, argument), p.Targets(call.Fun)
	if len(targets) == 0 {
		called := p.Called(call)
		return called != nil && storingName.MatchString(called.Name())
	}
	return slices.ContainsFunc(targets, func(function ast.Node) bool {
		names := flow.Parameters(function)
		return at >= 0 && at < len(names) && names[at] != nil &&
			slices.ContainsFunc(p.Uses(p.Object(names[at])), func(use ast.Expr) bool {
				_, isSent := flow.Around[*ast.SendStmt](p, use)
				assignment, isAssigned := p.Parent(use).(*ast.AssignStmt)
				return isSent || isAssigned && assignment.Tok == token.ASSIGN || depth > 0 && keeps(p, use, depth-1)
			})
	})
}

var storingName = regexp.MustCompile(`^(Set|Reset|Init|Add|Register)`)
