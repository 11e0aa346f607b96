package source

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// effects sums up what the statements on one way do. Without types it goes by
// names, which is safe because CPU samples must bear it out.
type effects struct {
	polls    bool // reads something that another goroutine or the clock changes
	locks    bool
	sleeps   bool
	blocks   bool
	computes bool // carries a result from one pass to the next
	asks     bool // calls an unknown function for its result
	commands bool // calls an unknown function for its effect

	assigned, counted []string
	read, passed      []string // what is used at all, and what is used as an argument
}

func effectsOf(w way) *effects {
	e := &effects{polls: w.polls, sleeps: w.sleeps}
	for _, node := range w.nodes {
		switch node := node.(type) {
		case header:
		case *ast.IncDecStmt:
			e.count(node.X)
		case *ast.AssignStmt:
			e.assign(node)
		case *ast.ExprStmt:
			e.perform(node.X)
		case *ast.DeferStmt:
			e.perform(node.Call)
		default:
			e.evaluate(node)
		}
	}
	return e
}

// works reports whether a pass differs from the one before it, or stops by itself.
func (e *effects) works() bool {
	return e.blocks || e.computes || overlap(e.counted, e.read) || overlap(e.assigned, e.passed)
}

// advances reports whether a pass counts towards the end of its loop, or takes an iterator's next item.
func (e *effects) advances(condition ast.Expr) bool {
	if call, ok := condition.(*ast.CallExpr); ok && slices.Contains([]string{"Next", "Scan", "More", "Loop"}, calleeName(call)) {
		return true
	}
	return condition != nil && overlap(e.counted, mentions(condition))
}

// waits reports whether a way that does no work is looking for something.
// Locking or counting with no decision after it is the work itself.
func (e *effects) waits(isLoop, branches bool) bool {
	switch {
	case e.locks:
		return len(e.counted) == 0 && (branches || !isLoop)
	case e.polls || e.asks || e.commands:
		return true
	}
	return isLoop && len(e.assigned) == 0 && len(e.counted) == 0
}

func (e *effects) count(operand ast.Expr) {
	_, element := operand.(*ast.IndexExpr)
	e.computes = e.computes || element
	e.counted = append(e.counted, types.ExprString(operand))
}

func (e *effects) assign(stmt *ast.AssignStmt) {
	var used []string
	for _, value := range stmt.Rhs {
		e.evaluate(value)
		used = append(used, mentions(value)...)
	}
	for _, target := range stmt.Lhs {
		name := types.ExprString(target)
		_, local := target.(*ast.Ident)
		e.assigned = append(e.assigned, name)
		e.computes = e.computes || stmt.Tok != token.DEFINE && (stmt.Tok != token.ASSIGN || !local || slices.Contains(used, name))
	}
}

func (e *effects) perform(expr ast.Expr) {
	asked := e.asks
	e.asks = false
	e.evaluate(expr)
	e.commands, e.asks = e.commands || e.asks, asked
}

func (e *effects) evaluate(root ast.Node) {
	e.read = append(e.read, mentions(root)...)
	inspectOwn(root, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.UnaryExpr:
			e.sleeps = e.sleeps || isClock(node)
			e.blocks = e.blocks || node.Op == token.ARROW && !isClock(node)
		case *ast.CallExpr:
			e.call(node)
		}
	})
}

func (e *effects) call(call *ast.CallExpr) {
	switch name := calleeName(call); {
	case name == "Sleep":
		e.sleeps = true
		return
	case name == "Wait":
		e.blocks = true
	case slices.Contains([]string{"Lock", "Unlock", "RLock", "RUnlock"}, name):
		e.locks = true
	case hasAnyPrefix(name, "Load", "CompareAndSwap", "Swap"),
		slices.Contains([]string{"Gosched", "TryLock", "TryRLock", "Now", "Since", "Until", "Before", "After", "Err", "len"}, name):
		e.polls = true
	case hasAnyPrefix(name, "Add", "Store"):
		e.computes = true
	case types.Universe.Lookup(name) == nil:
		e.asks = true
	}
	if types.Universe.Lookup(calleeName(call)) == nil {
		for _, arg := range call.Args {
			e.passed = append(e.passed, mentions(arg)...)
		}
	}
}

// mentions lists the variables and fields in an expression.
func mentions(root ast.Node) (names []string) {
	inspectOwn(root, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.Ident:
			names = append(names, node.Name)
		case *ast.SelectorExpr:
			names = append(names, types.ExprString(node))
		}
	})
	return names
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(name string) bool { return slices.Contains(b, name) })
}
