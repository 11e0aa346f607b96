package source

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"
)

// These bound the search, which doubles with each if. A loop that waits is short.
const (
	mostPaths = 256    // through one block
	mostSteps = 20_000 // in all, since nested blocks multiply
)

// idlePaths holds the lines on the ways round a loop, or through a function,
// that neither block nor change anything but a counter.
type idlePaths struct {
	spinning map[int]bool
	napping  map[int]bool // the ways that check something and sleep
	// deciding is the spinning lines whose result can end the wait. On any other, taking a lock is the loop's work.
	deciding map[int]bool
}

// way is one path through some statements.
type way struct {
	nodes                   []ast.Node // the conditions and simple statements on it
	exit                    exit
	polls, sleeps, branches bool
	steps                   *int // taken so far by the whole search
}

type exit uint8

const (
	carriesOn exit = iota
	breaks
	continues
	returns
)

func (w way) with(nodes ...ast.Node) way {
	w.nodes = slices.Concat(w.nodes, slices.DeleteFunc(nodes, func(n ast.Node) bool { return n == nil }))
	return w
}

// idlePaths takes a loop or a function's body.
func (f *file) idlePaths(node ast.Node) *idlePaths {
	if known := f.paths[node]; known != nil {
		return known
	}
	paths := &idlePaths{spinning: map[int]bool{}, napping: map[int]bool{}, deciding: map[int]bool{}}
	f.paths[node] = paths

	var ways []way
	origin := way{steps: new(int)}
	loop, isLoop := node.(*ast.ForStmt)
	var condition ast.Expr
	if isLoop {
		condition = loop.Cond
		f.mark(paths.deciding, way{}.with(condition))
		start := origin.with(header{loop.For}, loop.Cond, loop.Post, header{loop.Body.Rbrace})
		ways = slices.DeleteFunc(follow(loop.Body, start), func(w way) bool { return w.exit == breaks || w.exit == returns })
	} else if body, ok := node.(*ast.BlockStmt); ok {
		ways = follow(body, origin.with(header{body.Lbrace}, header{body.Rbrace}))
	}
	for _, w := range ways {
		effects := effectsOf(w)
		switch {
		case effects.works(), effects.advances(condition):
		case effects.sleeps:
			if (w.branches || condition != nil) && !effects.commands {
				f.mark(paths.napping, w)
			}
		case effects.waits(isLoop, w.branches || condition != nil):
			f.mark(paths.spinning, w)
			if w.branches || condition != nil && overlap(effects.assigned, mentions(condition)) {
				f.mark(paths.deciding, w)
			}
		}
	}
	return paths
}

func (f *file) mark(lines map[int]bool, w way) {
	for _, node := range w.nodes {
		for line := f.line(node.Pos()); line <= f.line(node.End()); line++ {
			lines[line] = true
		}
	}
}

// header stands for a keyword or brace whose line is on a way.
type header struct{ at token.Pos }

func (h header) Pos() token.Pos { return h.at }
func (h header) End() token.Pos { return h.at }

// follow returns the ways through a statement that continue w.
func follow(stmt ast.Stmt, w way) []way {
	if *w.steps++; *w.steps > mostSteps {
		return nil
	}
	switch stmt := stmt.(type) {
	case nil, *ast.EmptyStmt:
		return []way{w}
	case *ast.LabeledStmt:
		return follow(stmt.Stmt, w)
	case *ast.BlockStmt:
		return followAll(stmt.List, w)
	case *ast.AssignStmt, *ast.ExprStmt, *ast.IncDecStmt, *ast.DeclStmt, *ast.DeferStmt:
		return []way{w.with(stmt)}
	case *ast.ReturnStmt:
		w.exit = returns
		return []way{w.with(stmt)}
	case *ast.BranchStmt:
		w.exit = map[token.Token]exit{token.BREAK: breaks, token.CONTINUE: continues, token.GOTO: returns}[stmt.Tok]
		if stmt.Tok == token.BREAK && stmt.Label != nil {
			w.exit = returns
		}
		return []way{w.with(header{stmt.Pos()})}
	case *ast.IfStmt:
		return followIf(stmt, w)
	case *ast.SwitchStmt:
		return followSwitch(stmt, w)
	case *ast.SelectStmt:
		return followSelect(stmt, w)
	case *ast.RangeStmt:
		return followInner(stmt.For, stmt.Body, w)
	case *ast.ForStmt:
		return followInner(stmt.For, stmt.Body, w)
	}
	return nil
}

func followAll(stmts []ast.Stmt, w way) []way {
	ways := []way{w}
	for _, stmt := range stmts {
		var next []way
		for _, w := range ways {
			if len(next) >= mostPaths {
				break
			}
			if w.exit == carriesOn {
				next = append(next, follow(stmt, w)...)
			} else {
				next = append(next, w)
			}
		}
		ways = next[:min(len(next), mostPaths)]
	}
	return ways
}

func followIf(stmt *ast.IfStmt, w way) []way {
	// Counting passes in order to yield now and then is part of waiting.
	if !callsAny(stmt.Body, "Gosched", "Sleep") || callsAny(stmt.Cond) || stmt.Init != nil {
		w = w.with(stmt.Init, stmt.Cond)
	}
	w = w.with(header{stmt.If})
	w.branches = true
	return slices.Concat(follow(stmt.Body, w), follow(stmt.Else, w))
}

func followSwitch(stmt *ast.SwitchStmt, w way) (ways []way) {
	w = w.with(header{stmt.Switch}, stmt.Init, stmt.Tag)
	w.branches = true
	exhaustive := false
	for _, clause := range stmt.Body.List {
		clause := clause.(*ast.CaseClause)
		exhaustive = exhaustive || clause.List == nil
		for _, test := range clause.List {
			w = w.with(test)
		}
		ways = append(ways, followAll(clause.Body, w)...)
	}
	if !exhaustive {
		ways = append(ways, w)
	}
	return absorb(ways, breaks)
}

// followSelect takes the ways on which nothing was ready: the default, or a case on the clock.
func followSelect(stmt *ast.SelectStmt, w way) (ways []way) {
	w = w.with(header{stmt.Select})
	for _, clause := range stmt.Body.List {
		w = w.with(header{clause.Pos()})
	}
	for _, clause := range stmt.Body.List {
		clause, taken := clause.(*ast.CommClause), w
		switch receive, _ := clause.Comm.(*ast.ExprStmt); {
		case clause.Comm == nil:
			taken.polls, taken.branches = true, true
		case receive != nil && isClock(receive.X):
			taken.sleeps = true
		default:
			continue
		}
		ways = append(ways, followAll(clause.Body, taken)...)
	}
	return absorb(ways, breaks)
}

// followInner passes through an inner loop only if that polls too, as one over several channels does.
func followInner(at token.Pos, body *ast.BlockStmt, w way) (ways []way) {
	for _, inner := range absorb(follow(body, way{steps: w.steps}), breaks, continues) {
		if effects := effectsOf(inner); effects.polls || inner.branches && effects.asks {
			joined := w.with(header{at}).with(inner.nodes...)
			joined.exit, joined.branches = inner.exit, w.branches || inner.branches
			joined.polls, joined.sleeps = w.polls || inner.polls, w.sleeps || inner.sleeps
			ways = append(ways, joined)
		}
	}
	return ways
}

// absorb ends the given exits at the statement that they leave.
func absorb(ways []way, exits ...exit) []way {
	for i := range ways {
		if slices.Contains(exits, ways[i].exit) {
			ways[i].exit = carriesOn
		}
	}
	return ways
}

// isClock reports whether an expression receives from a timer or a ticker.
func isClock(expr ast.Expr) bool {
	receive, ok := expr.(*ast.UnaryExpr)
	if !ok || receive.Op != token.ARROW {
		return false
	}
	switch from := receive.X.(type) {
	case *ast.SelectorExpr:
		return from.Sel.Name == "C"
	case *ast.CallExpr:
		return calleeName(from) == "After"
	}
	return false
}

// callsAny reports whether node calls one of the names, or anything at all if none is given.
func callsAny(node ast.Node, names ...string) (found bool) {
	inspectOwn(node, func(node ast.Node) {
		if call, ok := node.(*ast.CallExpr); ok {
			found = found || len(names) == 0 || slices.Contains(names, calleeName(call))
		}
	})
	return found
}

func hasAnyPrefix(name string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
