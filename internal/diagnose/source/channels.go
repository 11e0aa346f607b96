package source

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// ChannelOp is a send or a receive.
type ChannelOp struct {
	// Channel is the last name in the channel's expression: "slots" for p.slots, and "Done" for ctx.Done().
	Channel string
	Send    bool
	// Used is set if the value that is received goes anywhere.
	Used bool
	// Local is set if the function makes a channel of that name before the operation.
	Local bool
}

var (
	clockName = regexp.MustCompile(`^(C|After)$|(?i)(tick(er|s)?|timer|timeout|deadline)(c|ch|chan)?$`)
	stopName  = regexp.MustCompile(`^(done|stop|quit|clos|shut|cancel|exit|dying|sig)|Done|Stop|Quit|Clos|Shut|Cancel|Exit|Dying|Kill|Sig`)
)

// OnClock reports whether the channel looks like a timer's.
func (op ChannelOp) OnClock() bool { return !op.Send && clockName.MatchString(op.Channel) }

// Stops reports whether the channel looks like one that is closed to end a goroutine.
func (op ChannelOp) Stops() bool { return !op.Send && !op.Used && stopName.MatchString(op.Channel) }

// ChannelOps lists the operations on the frame's line, or the cases of the select that starts there.
func (t *Tree) ChannelOps(frame summary.Frame) (ops []ChannelOp) {
	f := t.source(frame)
	body := f.scopeOf(frame).body
	if body == nil {
		return nil
	}
	add := func(channel ast.Expr, send, used bool) {
		name := lastName(channel)
		made := slices.ContainsFunc(makesIn(body, name), func(at ast.Node) bool { return f.line(at.Pos()) <= frame.Line })
		ops = append(ops, ChannelOp{Channel: name, Send: send, Used: used, Local: made})
	}
	from, to := frame.Line, frame.Line
	var comms []ast.Stmt
	discarded := map[ast.Expr]bool{}
	ast.Inspect(body, func(node ast.Node) bool {
		if node == nil || f.line(node.Pos()) > to || f.line(node.End()) < from {
			return false
		}
		onLine := f.line(node.Pos()) == frame.Line || slices.ContainsFunc(comms, func(comm ast.Stmt) bool {
			return comm.Pos() <= node.Pos() && node.End() <= comm.End()
		})
		switch node := node.(type) {
		case *ast.SelectStmt:
			if onLine {
				comms = slices.DeleteFunc(t.cases(frame), func(comm ast.Stmt) bool { return comm == nil })
				to = f.line(node.End())
			}
		case *ast.ExprStmt:
			discarded[node.X] = true
		case *ast.SendStmt:
			if onLine {
				add(node.Chan, true, false)
			}
		case *ast.UnaryExpr:
			if onLine && node.Op == token.ARROW {
				add(node.X, false, !discarded[node])
			}
		case *ast.RangeStmt:
			if onLine {
				add(node.X, false, node.Key != nil)
			}
		}
		return true
	})
	return ops
}

// lastName returns the rightmost name in an expression, past any index or call.
func lastName(expr ast.Expr) string {
	switch expr := ast.Unparen(expr).(type) {
	case *ast.Ident:
		return expr.Name
	case *ast.SelectorExpr:
		return expr.Sel.Name
	case *ast.IndexExpr:
		return lastName(expr.X)
	case *ast.CallExpr:
		return lastName(expr.Fun)
	case *ast.StarExpr:
		return lastName(expr.X)
	}
	return ""
}

// makesIn finds the calls of make that give a channel to a variable or field of that name.
func makesIn(root ast.Node, name string) (makes []ast.Node) {
	check := func(target, value ast.Expr) {
		call, ok := value.(*ast.CallExpr)
		if !ok || lastName(call.Fun) != "make" || len(call.Args) == 0 || lastName(target) != name {
			return
		}
		switch call.Args[0].(type) {
		case *ast.ChanType, *ast.Ident:
			makes = append(makes, call)
		}
	}
	for node := range ast.Preorder(root) {
		switch node := node.(type) {
		case *ast.AssignStmt:
			for i := range min(len(node.Lhs), len(node.Rhs)) {
				check(node.Lhs[i], node.Rhs[i])
			}
		case *ast.ValueSpec:
			for i := range min(len(node.Names), len(node.Values)) {
				check(node.Names[i], node.Values[i])
			}
		case *ast.KeyValueExpr:
			check(node.Key, node.Value)
		}
	}
	return makes
}

// Enqueues reports whether the frame's function makes a channel or appends to a field before the frame's line, in
// the same iteration of any loop around that line. A caller does so to leave an item for another goroutine.
func (t *Tree) Enqueues(frame summary.Frame) (enqueues bool) {
	f := t.source(frame)
	within := f.scopeOf(frame).iteration()
	if within == nil {
		return false
	}
	inspectOwn(within, func(node ast.Node) {
		call, ok := node.(*ast.CallExpr)
		if !ok || len(call.Args) == 0 || f.line(call.Pos()) >= frame.Line {
			return
		}
		switch call.Args[0].(type) {
		case *ast.ChanType:
			enqueues = true
		case *ast.SelectorExpr:
			enqueues = enqueues || lastName(call.Fun) == "append"
		}
	})
	return enqueues
}

// TakesTicket reports whether the frame's function increments a field and copies it, before the frame's line.
// A caller does so to wait until another goroutine has dealt with its item, as in a group commit.
func (t *Tree) TakesTicket(frame summary.Frame) (takes bool) {
	f := t.source(frame)
	body := f.scopeOf(frame).body
	if body == nil {
		return false
	}
	incremented, copied := map[string]bool{}, map[string]bool{}
	inspectOwn(body, func(node ast.Node) {
		if f.line(node.Pos()) >= frame.Line {
			return
		}
		switch node := node.(type) {
		case *ast.IncDecStmt:
			_, isField := node.X.(*ast.SelectorExpr)
			incremented[types.ExprString(node.X)] = isField && node.Tok == token.INC
		case *ast.AssignStmt:
			copied[types.ExprString(node.Rhs[0])] = node.Tok == token.DEFINE
		}
	})
	for field := range copied {
		takes = takes || copied[field] && incremented[field]
	}
	return takes
}

// StartsAfter reports whether a go statement follows the frame's line, in the same iteration of any loop around it.
func (t *Tree) StartsAfter(frame summary.Frame) (starts bool) {
	f := t.source(frame)
	within := f.scopeOf(frame).iteration()
	if within == nil {
		return false
	}
	inspectOwn(within, func(node ast.Node) {
		_, isGo := node.(*ast.GoStmt)
		call, isCall := node.(*ast.CallExpr)
		starts = starts || (isGo || isCall && lastName(call.Fun) == "Go") && f.line(node.Pos()) > frame.Line
	})
	return starts
}

// dequeueCall matches the calls by which workers usually take a job from a queue that is no channel.
var dequeueCall = regexp.MustCompile(`(?i)(\bq|queue|jobs|tasks|backlog)\.(get|pop|take|next|dequeue)\w*$|\.dequeue$`)

// TakesJobs reports whether the frame is in a loop that receives a value at the start of each iteration, or
// follows a call that takes one from a queue.
func (t *Tree) TakesJobs(frame summary.Frame) (takes bool) {
	f := t.source(frame)
	scope := f.scopeOf(frame)
	if scope.body != nil && t.Owner(frame) == User { // a library's queues are mostly its own buffers
		inspectOwn(scope.body, func(node ast.Node) {
			call, ok := node.(*ast.CallExpr)
			takes = takes || ok && f.line(call.End()) < frame.Line && dequeueCall.MatchString(types.ExprString(call.Fun))
		})
	}
	for _, loop := range scope.loops {
		head := frame
		switch loop := loop.(type) {
		case *ast.RangeStmt:
			if loop.Value == nil && loop.Key != nil && f.isChannel(lastName(loop.X)) {
				return true
			}
		case *ast.ForStmt:
			if len(loop.Body.List) > 0 {
				head.Line = f.line(loop.Body.List[0].Pos())
				if slices.ContainsFunc(t.ChannelOps(head), func(op ChannelOp) bool { return op.Used && !op.OnClock() }) {
					return true
				}
			}
		}
	}
	return takes
}

// isChannel reports whether the file makes or declares a channel of that name.
func (f *file) isChannel(name string) bool {
	for node := range ast.Preorder(f.syntax) {
		if field, ok := node.(*ast.Field); ok {
			_, isChannel := field.Type.(*ast.ChanType)
			if isChannel && slices.ContainsFunc(field.Names, func(n *ast.Ident) bool { return n.Name == name }) {
				return true
			}
		}
	}
	return len(makesIn(f.syntax, name)) > 0
}

// Undoes reports whether the frame's function goes on to defer the opposite of an operation on the same channel,
// as it does for a semaphore.
func (t *Tree) Undoes(frame summary.Frame, op ChannelOp) (undoes bool) {
	f := t.source(frame)
	body := f.scopeOf(frame).body
	if body == nil {
		return false
	}
	for node := range ast.Preorder(body) {
		if deferred, ok := node.(*ast.DeferStmt); ok && f.line(node.Pos()) > frame.Line {
			for inner := range ast.Preorder(deferred) {
				if send, ok := inner.(*ast.SendStmt); ok {
					undoes = undoes || !op.Send && lastName(send.Chan) == op.Channel
				} else if receive, ok := inner.(*ast.UnaryExpr); ok && receive.Op == token.ARROW {
					undoes = undoes || op.Send && lastName(receive.X) == op.Channel
				}
			}
		}
	}
	return undoes
}
