package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/fix/flow"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/patch"
	"github.com/schedscope/schedscope/vet/timerloop"
)

// mostRepeatedLines keeps the patch from copying a long body.
const mostRepeatedLines = 30

// timedSelect is a select with a timer that is made for it alone.
type timedSelect struct {
	*ast.SelectStmt
	made    *ast.CallExpr
	timeout *ast.CommClause
	// first and last take in the statements that make and stop a named timer.
	first, last ast.Stmt
}

// timerReuseSites are the selects that make a timer each time. The changes are vet's, which reuses one timer;
// trying the other cases first, so that a timer is set only for a real wait; and both.
func timerReuseSites(p *flow.Program) (sites []site) {
	reuses := map[token.Pos][]patch.Edit{}
	for _, diagnostic := range diagnostics(p, timerloop.Analyzer) {
		reuses[diagnostic.Pos] = suggested(p, diagnostic)
	}
	for _, w := range waits(p) {
		s, ok := timedSelectOf(p, w)
		if !ok {
			continue
		}
		sites = append(sites, site{w.anchors(p), func() ([]Change, error) {
			change := newChange(p, report.ReuseTimer, s.made, "the select's timer")
			change.Original = "a timer each time"
			add := func(label, summary string, edits ...[]patch.Edit) {
				if !slices.ContainsFunc(edits, func(part []patch.Edit) bool { return part == nil }) {
					change.Options = append(
						change.Options,
						Option{Label: label, Summary: summary, Edits: slices.Concat(edits...)},
					)
				}
			}
			reuse, tryFirst := reuses[s.made.Pos()], s.tryFirst(p)
			add("reused", "Reuse one timer", reuse)
			add("only to wait", "Make a timer only when the select has to wait", tryFirst)
			add("both", "Reuse one timer, and set it only when the select has to wait", tryFirst, reuse)
			if len(change.Options) == 0 {
				return nil, fmt.Errorf("the timer at %s can't be moved without changing what its select does",
					place(p, s.made))
			}
			return []Change{change}, nil
		}})
	}
	return sites
}

func timedSelectOf(p *flow.Program, w wait) (s timedSelect, ok bool) {
	callee := p.Callee(w.call)
	if callee != "time.After" && callee != "time.NewTimer" || !p.Editable(w.call) {
		return s, false
	}
	at := slices.IndexFunc(w.receives, func(o operation) bool { return o.clause(p) != nil })
	if at < 0 {
		return s, false
	}
	s.made, s.timeout = w.call, w.receives[at].clause(p)
	s.SelectStmt = p.Parent(p.Parent(s.timeout)).(*ast.SelectStmt)
	s.first, s.last = statementAround(p, w.call), s.SelectStmt
	if is[*ast.CallExpr](stopIn(p, following(p, s.SelectStmt))) {
		s.last = following(p, s.SelectStmt)
	}
	return s, p.Parent(s.first) == p.Parent(s.SelectStmt)
}

// stopIn returns the call of a statement that only stops a timer, or nil.
func stopIn(p *flow.Program, statement ast.Stmt) ast.Node {
	var call ast.Node
	switch statement := statement.(type) {
	case *ast.ExprStmt:
		call = statement.X
	case *ast.DeferStmt:
		call = statement.Call
	}
	if p.Callee(call) != "(*time.Timer).Stop" {
		return nil
	}
	return call
}

// tryFirst puts the select in the default of a copy that has no timer. Were another case ready, the original
// could have taken it too. It returns nil if the cases can't be copied, or evaluated twice.
func (s timedSelect) tryFirst(p *flow.Program) []patch.Edit {
	var copied []string
	for _, statement := range s.Body.List {
		clause := statement.(*ast.CommClause)
		if clause.Comm == nil {
			return nil
		}
		if clause == s.timeout {
			continue
		}
		if hasEffects(p, clause.Comm) || flow.Has(clause, is[*ast.LabeledStmt]) {
			return nil
		}
		copied = append(copied, s.withoutStops(p, clause))
	}
	text := strings.Join(copied, "\n")
	if len(copied) == 0 || strings.Count(text, "\n") > mostRepeatedLines || hasEffects(p, s.made.Args[0]) || !s.ownsTimer(p) {
		return nil
	}
	e := &editor{Program: p}
	e.insert(s.first.Pos(), e.indented(s.first, "select {\n")+text+e.indented(s.first, "\ndefault:\n"))
	e.after(s.last, "}")
	return e.edits
}

// ownsTimer reports whether a named timer is made just before the select, and is only received from and stopped.
func (s timedSelect) ownsTimer(p *flow.Program) bool {
	if s.first == s.SelectStmt {
		return true
	}
	made, ok := s.first.(*ast.AssignStmt)
	if !ok || made.Tok != token.DEFINE || len(made.Lhs) != 1 || made.Rhs[0] != s.made {
		return false
	}
	next := following(p, made)
	if is[*ast.DeferStmt](next) && stopIn(p, next) != nil {
		next = following(p, next)
	}
	return next == s.SelectStmt && !slices.ContainsFunc(p.Uses(p.Object(made.Lhs[0])), func(use ast.Expr) bool {
		return !flow.Contains(span{s.first.Pos(), s.last.End()}, use) ||
			!flow.Contains(s.timeout, use) && !isStop(p, statementAround(p, use))
	}) && (s.last == s.SelectStmt || s.stopsOwn(p, s.last))
}

// isStop also takes `if !timer.Stop() { <-timer.C }`.
func isStop(p *flow.Program, statement ast.Stmt) bool {
	if check, ok := p.Parent(p.Parent(statement)).(*ast.IfStmt); ok && isStop(p, check) {
		return true
	}
	if check, ok := statement.(*ast.IfStmt); ok {
		not, negated := check.Cond.(*ast.UnaryExpr)
		return negated && p.Callee(not.X) == "(*time.Timer).Stop" && check.Else == nil && len(check.Body.List) == 1
	}
	return stopIn(p, statement) != nil
}

func (s timedSelect) stopsOwn(p *flow.Program, statement ast.Stmt) bool {
	made, named := s.first.(*ast.AssignStmt)
	return named && isStop(p, statement) &&
		flow.Has(statement, func(name *ast.Ident) bool { return p.Object(name) == p.Object(made.Lhs[0]) })
}

// withoutStops is the text of a case, less the statements that stop the timer.
func (s timedSelect) withoutStops(p *flow.Program, clause *ast.CommClause) string {
	var text strings.Builder
	from := clause.Pos()
	for statement := range flow.Inside[ast.Stmt](clause) {
		if statement.Pos() >= from && s.stopsOwn(p, statement) {
			text.WriteString(strings.TrimRight(p.Text(span{from, statement.Pos()}), " \t\r\n"))
			from = statement.End()
		}
	}
	return text.String() + p.Text(span{from, clause.End()})
}

// hasEffects reports whether evaluating code once more, or not at all, could be noticed.
func hasEffects(p *flow.Program, code ast.Node) bool {
	return len(operationsIn(p, code)) > 1 || flow.Has(code, func(call *ast.CallExpr) bool {
		return !p.Info.Types[call.Fun].IsType() &&
			!slices.Contains([]string{"len", "min", "max", "time.Until", "(context.Context).Done"}, p.Callee(call))
	})
}
