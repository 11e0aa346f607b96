package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"time"

	"github.com/schedscope/schedscope/internal/fix/flow"
	"github.com/schedscope/schedscope/internal/report"
)

// A wait much below shortestWait is mostly the cost of the timer. A poll slower than longestPoll is felt.
const shortestWait, longestPoll = 100 * time.Microsecond, 100 * time.Millisecond

// wait is a call that sets how long the program waits for the clock.
type wait struct {
	call *ast.CallExpr
	// receives are from its channel. A sleep and an AfterFunc have none.
	receives []operation
}

func waits(p *flow.Program) (all []wait) {
	var receives []operation
	for _, file := range p.Files {
		receives = append(receives, operationsIn(p, file.Syntax)...)
	}
	receives = slices.DeleteFunc(receives, func(o operation) bool {
		return o.sends || !isClock(p, o.channel) || drains(p, o)
	})
	for _, call := range p.Calls("time.Sleep", "time.AfterFunc") {
		all = append(all, wait{call: call})
	}
	for _, call := range p.Calls("time.After", "time.Tick", "time.NewTimer", "time.NewTicker", "(*time.Timer).Reset",
		"(*time.Ticker).Reset") {
		timer := ast.Expr(call)
		if receiver := p.Receiver(call); receiver != nil {
			timer = receiver
		}
		ofAnother := func(o operation) bool { return !ticksOf(p, o.channel, timer) }
		all = append(all, wait{call, slices.DeleteFunc(slices.Clone(receives), ofAnother)})
	}
	return all
}

// drains recognises the receive of `if !timer.Stop() { <-timer.C }`, which does not wait.
func drains(p *flow.Program, o operation) bool {
	check, ok := flow.Around[*ast.IfStmt](p, o.node)
	return ok && flow.Has(check.Cond, func(call *ast.CallExpr) bool { return p.Callee(call) == "(*time.Timer).Stop" })
}

// ticksOf reports whether a channel is what time.After returned, or the C of a timer.
func ticksOf(p *flow.Program, channel, timer ast.Expr) bool {
	return slices.ContainsFunc(p.Origins(channel), func(origin flow.Origin) bool {
		if field, ok := origin.Expr.(*ast.SelectorExpr); ok {
			return field.Sel.Name == "C" && p.Shares(field.X, timer)
		}
		return origin.Expr == timer
	})
}

func (w wait) anchors(p *flow.Program) []ast.Node {
	anchors := []ast.Node{w.call}
	for _, o := range w.receives {
		anchors = append(anchors, o.lines(p)...)
	}
	return anchors
}

// points are where a goroutine stops for it.
func (w wait) points(p *flow.Program) (points []ast.Node) {
	if p.Callee(w.call) == "time.Sleep" {
		return []ast.Node{w.call}
	}
	for _, o := range w.receives {
		points = append(points, o.node)
	}
	return points
}

// delay is a duration that something waits for.
func delay(use ast.Expr, subject string) number {
	return number{
		sort: report.ShortenWait, subject: subject, use: use, verb: "Shorten", values: shorter,
		judge: "A shorter timer makes smaller batches or more polls, which may cost whatever is at the other end.",
	}
}

// shorterWaitSites are the batch timers and the polls.
func shorterWaitSites(p *flow.Program) (sites []site) {
	all := waits(p)
	for _, w := range all {
		length := delay(w.call.Args[0], "the timer")
		if p.Callee(w.call) == "time.Sleep" {
			length.subject = "the sleep"
		}
		length.along = func(e *editor, made assignment) { w.keepResets(e, all, made) }
		found := length.site(p, w.anchors(p)...)
		if refusal := w.whyKeep(p); refusal != nil {
			found.changes = func() ([]Change, error) { return nil, refusal }
		}
		sites = append(sites, found)
	}
	return sites
}

// keepResets gives the new value to the other calls that set the same timer to the same value.
func (w wait) keepResets(e *editor, all []wait, made assignment) {
	for _, other := range all {
		length := other.call.Args[0]
		old, _ := constantOf(e.Program, length)
		sameTimer := slices.ContainsFunc(other.receives, func(o operation) bool { return slices.Contains(w.receives, o) })
		if sameTimer && made.exact && made.isDuration && old == made.old && e.Editable(length) &&
			!e.ComesFrom(length, made.expr) {
			e.replace(length, e.duration(length, time.Duration(made.value)))
		}
	}
}

func shorter(old int64) []int64 {
	if old >= int64(time.Minute) { // a deadline, or a placeholder until Reset
		return nil
	}
	values := roundValues(max(int64(shortestWait), old/2000), old/2)
	slices.Reverse(values)
	return values
}

// whyKeep refuses a wait that sets a pace or a deadline, or that is the work itself. Shortening those "gains" too.
func (w wait) whyKeep(p *flow.Program) error {
	if w.dividesTime(p) {
		return rateLimiter(p, w.call, "its period is a time divided by a count")
	}
	for _, point := range w.points(p) {
		clause := operation{node: point}.clause(p)
		switch {
		case handsOutTokens(p, point):
			return rateLimiter(p, w.call, "it hands out tokens")
		case clause != nil && givesUp(p, clause):
			return fmt.Errorf("the timer at %s is a timeout. A shorter one would fail more often", place(p, w.call))
		case clause == nil && !is[*ast.RangeStmt](point) && !polls(p, point, helperDepth) && !lingers(p, point):
			return fmt.Errorf(
				"the wait at %s is neither a poll nor a batch timer, so it may set a pace on purpose",
				place(p, point),
			)
		}
	}
	return nil
}

func (w wait) dividesTime(p *flow.Program) bool {
	return slices.ContainsFunc(p.Origins(w.call.Args[0]), func(origin flow.Origin) bool {
		return slices.ContainsFunc(origin.Trail, func(e ast.Expr) bool {
			quotient, ok := e.(*ast.BinaryExpr)
			return ok && quotient.Op == token.QUO &&
				slices.Contains([]string{"time.Second", "time.Minute", "time.Hour"}, types.ExprString(quotient.X))
		})
	})
}

// handsOutTokens reports whether all that follows a wait is to fill or free a slot.
func handsOutTokens(p *flow.Program, point ast.Node) bool {
	around := p.Function(point)
	if loop, ok := point.(*ast.RangeStmt); ok {
		around = loop
	} else if loop := p.Loop(point); loop != nil {
		around = loop
	}
	return around != nil && slices.ContainsFunc(operationsIn(p, around), func(o operation) bool {
		carries := types.TypeString(element(p, o.channel), nil)
		isToken := carries == "struct{}" || carries == "bool" || o.sends && isClock(p, o.channel)
		return isToken && (o.sends || o.clause(p) == nil) && o.onTheClock(p)
	})
}

// givesUp reports whether a case returns or serves an error, signals a process, panics or exits, whatever else it does.
func givesUp(p *flow.Program, clause *ast.CommClause) bool {
	return slices.ContainsFunc(clause.Body, func(statement ast.Stmt) bool {
		if result, ok := statement.(*ast.ReturnStmt); ok && len(result.Results) > 0 {
			last := result.Results[len(result.Results)-1]
			call, isCall := last.(*ast.CallExpr)
			flushes := isCall && len(p.Targets(call.Fun)) > 0
			return hasMethod(p.Info.TypeOf(last), "Error") && !flushes
		}
		return exits(p, statement) || flow.Has(statement, func(call *ast.CallExpr) bool {
			return p.Callee(call) == "net/http.Error" || strings.HasPrefix(p.Callee(call), "(*os.Process).")
		})
	})
}

// polls reports whether a wait is in a loop that goes on until something has happened, or in a helper of one.
func polls(p *flow.Program, point ast.Node, depth int) bool {
	loop := p.Loop(point)
	if loop == nil {
		calls, _ := p.Callers(p.Function(point))
		_, body := flow.Parts(p.Function(point))
		return depth > 0 && body != nil && len(body.List) <= 2 &&
			slices.ContainsFunc(calls, func(call *ast.CallExpr) bool { return polls(p, call, depth-1) })
	}
	if open, ok := loop.(*ast.ForStmt); ok && open.Cond != nil && passes(p, loop) == nil && !readsInput(p, open.Cond) {
		return true
	}
	if ranged, ok := loop.(*ast.RangeStmt); ok && passes(p, ranged) == nil {
		return false
	}
	conditional := p.Parent(statementAround(p, point)) != flow.LoopBody(loop)
	return conditional && passes(p, loop) == nil || flow.Has(loop, func(exit ast.Stmt) bool {
		branch, isBranch := exit.(*ast.BranchStmt)
		return (is[*ast.ReturnStmt](exit) || isBranch && branch.Tok != token.FALLTHROUGH) && !onFailure(p, exit)
	})
}

func readsInput(p *flow.Program, condition ast.Expr) bool {
	return flow.Has(condition, func(call *ast.CallExpr) bool {
		return p.Called(call) != nil && slices.Contains([]string{"Scan", "Next", "More"}, p.Called(call).Name())
	})
}

// lingers reports whether a wait lets work gather: what comes next takes a slice, empties a channel or wakes the waiters.
func lingers(p *flow.Program, point ast.Node) bool {
	if loop, ok := p.Loop(point).(*ast.RangeStmt); ok && element(p, loop.X) == nil || passes(p, p.Loop(point)) != nil {
		return false
	}
	next := following(p, statementAround(p, point))
	if next == nil {
		return false
	}
	rest := []ast.Node{next}
	if after := following(p, next); after != nil {
		rest = append(rest, after)
	}
	return slices.ContainsFunc(append(rest, p.Reached(next, 1)...), func(code ast.Node) bool {
		return flow.Has(code, func(node ast.Node) bool {
			if assignment, ok := node.(*ast.AssignStmt); ok { // takes the slice that others append to
				return slices.ContainsFunc(assignment.Rhs, func(e ast.Expr) bool {
					_, isSlice := p.Info.TypeOf(e).Underlying().(*types.Slice)
					return isSlice && is[*ast.SelectorExpr](e)
				})
			}
			releases := p.Callee(node) == "close" || p.Callee(node) == "(*sync.Cond).Broadcast"
			return releases || flow.LoopBody(node) != nil && len(operationsIn(p, node)) > 0
		})
	})
}

// longerSleepSites are the polls, for when they burn CPU.
func longerSleepSites(p *flow.Program) (sites []site) {
	longer := func(old int64) []int64 { return roundValues(max(2*old, int64(shortestWait)), int64(longestPoll)) }
	for _, w := range waits(p) {
		isPoll := func(point ast.Node) bool {
			clause := operation{node: point}.clause(p)
			if clause != nil {
				return p.Loop(point) != nil && !givesUp(p, clause) && !receivesWork(p, clause)
			}
			return is[*ast.RangeStmt](point) || polls(p, point, helperDepth)
		}
		if w.dividesTime(p) || !slices.ContainsFunc(w.points(p), isPoll) {
			continue
		}
		interval := number{
			sort: report.LengthenSleep, subject: "the poll's interval", use: w.call.Args[0], verb: "Lengthen", values: longer,
			judge: "What the loop polls for is noticed up to one interval later.",
		}
		sites = append(sites, site{append(w.anchors(p), interval.anchors(p)...), func() ([]Change, error) {
			changes, err := interval.changes(p)
			for i := range changes {
				changes[i].SavesCPU = true
			}
			return changes, err
		}})
	}
	return sites
}

// receivesWork reports whether another case of the same select takes a value.
func receivesWork(p *flow.Program, timer *ast.CommClause) bool {
	return slices.ContainsFunc(statements(p.Parent(timer)), func(other ast.Stmt) bool {
		return other != timer && is[*ast.AssignStmt](other.(*ast.CommClause).Comm)
	})
}
