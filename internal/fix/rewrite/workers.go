package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/schedscope/schedscope/internal/fix/flow"
)

// workerSites are the counted loops that start goroutines which share their work.
func workerSites(p *flow.Program) (sites []site) {
	all := channels(p)
	for loop := range flow.All[ast.Stmt](p) {
		count := passes(p, loop)
		if count == nil {
			continue
		}
		workers := slices.DeleteFunc(started(p, loop), func(worker ast.Node) bool {
			return !takesWork(p, loop, worker, count)
		})
		if len(workers) == 0 {
			continue
		}
		anchors := []ast.Node{loop}
		for _, worker := range workers {
			anchors = append(anchors, worker)
			for _, c := range all {
				feedsWorker := func(o operation) bool { return !o.sends && flow.Contains(worker, o.node) }
				if slices.ContainsFunc(c.operations, feedsWorker) {
					anchors = append(anchors, c.anchors(p)...)
				}
			}
		}
		number := limit(count, "the number of workers")
		number.along = func(e *editor, made assignment) {
			for call := range flow.Inside[*ast.CallExpr](p.Function(loop)) {
				if p.Callee(call) == "(*sync.WaitGroup).Add" && !flow.Contains(loop, call) {
					e.followSuit(call.Args[0], made)
				}
			}
		}
		sites = append(sites, number.site(p, anchors...))
	}
	return sites
}

// passes returns the n of `for range n`, `for i := 0; i < n; i++` and their like, or nil.
func passes(p *flow.Program, loop ast.Stmt) ast.Expr {
	switch loop := loop.(type) {
	case *ast.RangeStmt:
		if basic, ok := p.Info.TypeOf(loop.X).Underlying().(*types.Basic); ok && basic.Info()&types.IsInteger != 0 {
			return loop.X
		}
	case *ast.ForStmt:
		test, isTest := loop.Cond.(*ast.BinaryExpr)
		step, isStep := loop.Post.(*ast.IncDecStmt)
		if isTest && isStep && step.Tok == token.INC && (test.Op == token.LSS || test.Op == token.LEQ) {
			return test.Y
		}
	}
	return nil
}

// goroutineOf returns the function that a node starts as a goroutine, or nil.
func goroutineOf(p *flow.Program, node ast.Node) ast.Expr {
	switch node := node.(type) {
	case *ast.GoStmt:
		return node.Call.Fun
	case *ast.CallExpr:
		if called := p.Called(node); called != nil && called.Name() == "Go" && len(node.Args) == 1 {
			return node.Args[0]
		}
	}
	return nil
}

func startsGoroutines(p *flow.Program, root ast.Node) bool {
	return flow.Has(root, func(node ast.Node) bool { return goroutineOf(p, node) != nil })
}

// started lists the functions that a loop's own goroutines run, and those that they call.
func started(p *flow.Program, loop ast.Stmt) (functions []ast.Node) {
	for node := range ast.Preorder(loop) {
		if function := goroutineOf(p, node); function != nil && p.Loop(node) == loop {
			for _, target := range p.Targets(function) {
				functions = append(append(functions, target), p.Reached(target, 1)...)
			}
		}
	}
	return functions
}

// takesWork tells a worker from one of so many jobs, of which more would be more work. A worker's loop
// receives, or goes on until nothing is left, or has a share that depends on the count.
func takesWork(p *flow.Program, start ast.Stmt, worker ast.Node, count ast.Expr) bool {
	named := p.Object(count)
	divides := named != nil && slices.ContainsFunc(p.Uses(named), func(use ast.Expr) bool {
		switch parent := p.Parent(use).(type) {
		case *ast.BinaryExpr:
			return (parent.Op == token.QUO || parent.Op == token.REM) && parent.Y == use
		case *ast.AssignStmt:
			return parent.Tok == token.ADD_ASSIGN && flow.Contains(start, use)
		}
		return false
	})
	return divides || flow.Has(worker, func(loop ast.Stmt) bool {
		if ranged, ok := loop.(*ast.RangeStmt); ok {
			return element(p, ranged.X) != nil
		}
		return is[*ast.ForStmt](loop) && passes(p, loop) == nil
	})
}
