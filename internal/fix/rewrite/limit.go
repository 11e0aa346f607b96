package rewrite

import (
	"fmt"
	"go/ast"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/fix/flow"
	"github.com/schedscope/schedscope/internal/report"
)

const (
	setMaxOpenConns = "(*database/sql.DB).SetMaxOpenConns"
	setMaxIdleConns = "(*database/sql.DB).SetMaxIdleConns"

	protectsDatabase = "The limit may protect the database. " +
		"Check that it can take this many connections from every copy of the program."
	protectsUnseen = "The limit may protect something that a run here does not show, such as a database, a quota or memory."
)

// limit is a number of things that may happen at once.
func limit(use ast.Expr, subject string) number {
	const steps, most = 7, 1 << 40
	return number{
		sort:    report.RaiseLimit,
		subject: subject,
		use:     use,
		verb:    "Raise",
		judge:   protectsUnseen,
		values:  doubled(steps, most),
	}
}

// limitSites are the limits that a library keeps: database/sql's, errgroup's, a semaphore's and a transport's.
func limitSites(p *flow.Program) (sites []site) {
	for _, call := range p.Calls(setMaxOpenConns) {
		sites = append(sites, databaseLimit(p, call).site(p, append(methodCalls(p, p.Receiver(call)), call)...))
	}
	for _, call := range p.Calls("(*golang.org/x/sync/errgroup.Group).SetLimit") {
		sites = append(sites, limit(call.Args[0], "the errgroup's limit").site(p, methodCalls(p, p.Receiver(call))...))
	}
	for _, call := range p.Calls("golang.org/x/sync/semaphore.NewWeighted") {
		sites = append(sites, semaphoreSite(p, call))
	}
	for literal := range flow.All[*ast.CompositeLit](p) {
		if value := fieldValue(literal, "MaxConnsPerHost"); value != nil && typeName(p, literal) == transportType {
			sites = append(sites, hostLimit(literal, value).site(p, append(requestsThrough(p, literal), literal)...))
		}
	}
	return sites
}

// methodCalls lists the calls of methods on the same value as e. If that is lost in a library, its type decides.
func methodCalls(p *flow.Program, e ast.Expr) (calls []ast.Node) {
	prefix := "(*" + typeName(p, e) + ")."
	for call := range flow.All[*ast.CallExpr](p) {
		receiver := p.Receiver(call)
		if receiver == nil || !strings.HasPrefix(p.Callee(call), prefix) {
			continue
		}
		if p.Shares(receiver, e) || typeName(p, receiver) != typeName(p, e) {
			calls = append(calls, call.Fun)
		}
	}
	return calls
}

// databaseLimit raises the idle limit too. Without that, the further connections are closed after each use.
func databaseLimit(p *flow.Program, call *ast.CallExpr) number {
	open := limit(call.Args[0], "the limit on database connections")
	open.judge = protectsDatabase
	idles := callsOnSame(p, call, setMaxIdleConns)
	open.along = func(e *editor, made assignment) {
		for _, idle := range idles {
			e.keepUp(idle.Args[0], open.use, made)
		}
		if statement := statementAround(p, call); len(idles) == 0 && statement != nil && p.Editable(call) {
			e.after(statement, fmt.Sprintf("%s.SetMaxIdleConns(%s)", p.Text(p.Receiver(call)), e.newText(open.use, made)))
		}
	}
	return open
}

func callsOnSame(p *flow.Program, call *ast.CallExpr, method string) []*ast.CallExpr {
	return slices.DeleteFunc(p.Calls(method), func(other *ast.CallExpr) bool {
		return !p.Shares(p.Receiver(other), p.Receiver(call))
	})
}

// semaphoreSite also raises an Acquire of the whole weight, which is how a program waits for all the holders.
func semaphoreSite(p *flow.Program, call *ast.CallExpr) site {
	weight := limit(call.Args[0], "the semaphore's limit")
	calls := methodCalls(p, call)
	weight.along = func(e *editor, made assignment) {
		for _, method := range calls {
			if use := p.Parent(method).(*ast.CallExpr); len(use.Args) > 0 && made.old > 1 {
				e.followSuit(use.Args[len(use.Args)-1], made)
			}
		}
	}
	found := weight.site(p, append(calls, call)...)
	for _, method := range calls {
		if p.Called(p.Parent(method).(*ast.CallExpr)).Name() == "Release" && onTheClock(p, method) {
			found.changes = func() ([]Change, error) { return nil, rateLimiter(p, call, "a timer releases it") }
		}
	}
	return found
}

// followSuit gives the new value to a literal that repeats the old one.
func (e *editor) followSuit(other ast.Expr, made assignment) {
	literal, ok := other.(*ast.BasicLit)
	if !ok || other == made.expr || !e.Editable(other) {
		return
	}
	if old, _ := constantOf(e.Program, literal); old == made.old && made.exact {
		e.replace(other, made.text)
	}
}

func hostLimit(transport *ast.CompositeLit, value ast.Expr) number {
	conns := limit(value, "MaxConnsPerHost")
	conns.judge = "The limit may protect the server. Check that it can take this many connections from every copy of " +
		"the program."
	conns.along = func(e *editor, made assignment) {
		if idle := fieldValue(transport, idlePerHost); idle != nil {
			e.keepUp(idle, value, made)
		} else if e.Editable(transport) {
			e.addField(transport, idlePerHost, e.newText(value, made))
		}
	}
	return conns
}
