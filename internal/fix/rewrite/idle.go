package rewrite

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/schedscope/schedscope/internal/fix/flow"
	"github.com/schedscope/schedscope/internal/report"
)

const (
	transportType = "net/http.Transport"
	idlePerHost   = "MaxIdleConnsPerHost"
	// defaultIdle is net/http's default for each host, and database/sql's.
	// defaultIdleInAll is DefaultTransport's MaxIdleConns.
	defaultIdle, defaultIdleInAll = 2, 100

	keepsConnections = "More connections stay open while they are idle, and each takes memory and a descriptor at both ends."
)

var idleValues = doubled(8, 1<<12)

// transportSites are the transports that the program makes, and the default one.
func transportSites(p *flow.Program) (sites []site) {
	requests := requestsByTransport(p)
	for e := range flow.All[ast.Expr](p) {
		literal, isLiteral := e.(*ast.CompositeLit)
		switch callee := p.Callee(e); {
		case !p.Editable(e):
		case isLiteral && typeName(p, e) == transportType && flow.Keyed(literal):
			sites = append(sites, site{append(requests[e], e), func() ([]Change, error) { return idleInLiteral(p, literal) }})
		case callee == "(*net/http.Transport).Clone", callee == "(*net/http/httptest.Server).Client",
			callee == "new" && typeName(p, e) == transportType:
			changes := func() ([]Change, error) { return idleAfter(p, e.(*ast.CallExpr)) }
			sites = append(sites, site{append(requests[e], e), changes})
		}
	}
	for _, request := range requests[nil] {
		if p.Editable(request) {
			sites = append(sites, site{[]ast.Node{request}, func() ([]Change, error) { return idleInDefault(p, request) }})
		}
	}
	return sites
}

func requestsThrough(p *flow.Program, transport ast.Expr) []ast.Node {
	return requestsByTransport(p)[transport]
}

// requestsByTransport lists the requests and clients by the origin of their transport, which is nil for the default.
func requestsByTransport(p *flow.Program) map[ast.Expr][]ast.Node {
	requests := map[ast.Expr][]ast.Node{}
	for e := range flow.All[ast.Expr](p) {
		var transports []ast.Expr
		switch e := e.(type) {
		case *ast.CompositeLit:
			if typeName(p, e) == "net/http.Client" {
				transports = transportsOf(p, e, 0)
			}
		case *ast.CallExpr:
			called := p.Called(e)
			switch {
			case called == nil ||
				!slices.Contains([]string{"Do", "Get", "Head", "Post", "PostForm", "RoundTrip"}, called.Name()):
			case strings.HasPrefix(p.Callee(e), "net/http."):
				transports = []ast.Expr{nil}
			case strings.HasSuffix(called.Signature().Results().String(), "net/http.Response, err error)"),
				strings.HasSuffix(called.Signature().Results().String(), "net/http.Response, error)"):
				if receiver := p.Receiver(e); receiver != nil {
					transports = transportsOf(p, receiver, 0)
				}
			}
		}
		for _, transport := range transports {
			requests[transport] = append(requests[transport], e)
		}
	}
	return requests
}

// transportsOf follows a client or a RoundTripper, through any that wrap another, to where its transport is made.
func transportsOf(p *flow.Program, e ast.Expr, depth int) (transports []ast.Expr) {
	if depth > helperDepth {
		return nil
	}
	if client := clientOf(p, e); client != nil {
		return transportsOf(p, client, depth+1)
	}
	for _, origin := range p.Origins(e) {
		literal, isLiteral := origin.Expr.(*ast.CompositeLit)
		borrowed := slices.IndexFunc(origin.Trail, func(step ast.Expr) bool { return clientOf(p, step) != nil })
		switch object := p.Object(origin.Expr); {
		case borrowed >= 0:
			transports = append(transports, transportsOf(p, origin.Trail[borrowed], depth+1)...)
		case object != nil && object.Pkg() != nil && object.Pkg().Path() == "net/http" &&
			strings.HasPrefix(object.Name(), "Default"):
			transports = append(transports, nil)
		case !isLiteral || typeName(p, literal) == transportType:
			transports = append(transports, origin.Expr)
		default:
			inner := wrapped(p, literal)
			if len(inner) == 0 && typeName(p, literal) == "net/http.Client" {
				transports = append(transports, nil)
			}
			for _, value := range inner {
				transports = append(transports, transportsOf(p, value, depth+1)...)
			}
		}
	}
	return transports
}

// clientOf returns the x of x.Transport, or nil.
func clientOf(p *flow.Program, e ast.Expr) ast.Expr {
	if asserted, ok := e.(*ast.TypeAssertExpr); ok {
		e = asserted.X
	}
	if field, ok := e.(*ast.SelectorExpr); ok && field.Sel.Name == "Transport" && typeName(p, field.X) == "net/http.Client" {
		return field.X
	}
	return nil
}

// wrapped lists the clients and RoundTrippers that are put in a struct, by its literal or later.
func wrapped(p *flow.Program, literal *ast.CompositeLit) (inner []ast.Expr) {
	for _, value := range literal.Elts {
		if pair, ok := value.(*ast.KeyValueExpr); ok {
			value = pair.Value
		}
		if hasMethod(p.Info.TypeOf(value), "RoundTrip") || hasMethod(p.Info.TypeOf(value), "Do") {
			inner = append(inner, value)
		}
	}
	return append(inner, assignedLater(p, literal, "Transport")...)
}

// assignedLater lists the v of each x.field = v in which x comes from source.
func assignedLater(p *flow.Program, source ast.Expr, field string) (values []ast.Expr) {
	for statement := range flow.All[*ast.AssignStmt](p) {
		selector, ok := statement.Lhs[0].(*ast.SelectorExpr)
		if ok && selector.Sel.Name == field && p.Info.Selections[selector] != nil && p.ComesFrom(selector.X, source) {
			values = append(values, statement.Rhs[0])
		}
	}
	return values
}

func hasMethod(t types.Type, name string) bool {
	if t == nil {
		return false
	}
	object, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
	_, isMethod := object.(*types.Func)
	return isMethod
}

func idleNumber(use ast.Expr, subject string) number {
	return number{
		sort:      report.KeepConnections,
		subject:   subject,
		use:       use,
		verb:      "Raise",
		judge:     keepsConnections,
		values:    func(old int64) []int64 { return idleValues(max(old, 1)) },
		mayBeZero: true,
	}
}

// newIdleLimit is the change for a limit that the program leaves at its default.
func newIdleLimit(p *flow.Program, at ast.Node, subject string, set func(*editor, assignment)) []Change {
	change := newChange(p, report.KeepConnections, at, subject)
	change.Numeric, change.Judge, change.Original = true, keepsConnections, fmt.Sprint(defaultIdle, " (default)")
	for _, value := range idleValues(defaultIdle) {
		e, text := &editor{Program: p}, strconv.FormatInt(value, 10)
		set(e, assignment{spot{exact: true}, value, text})
		change.Options = append(change.Options,
			Option{Label: text, Summary: "Set " + subject + " to " + text, Edits: e.edits})
	}
	return []Change{change}
}

func idleInLiteral(p *flow.Program, transport *ast.CompositeLit) ([]Change, error) {
	along := func(e *editor, made assignment) {
		if inAll := fieldValue(transport, "MaxIdleConns"); inAll != nil && made.exact && inAll != made.expr {
			if old, _ := constantOf(p, inAll); old > 0 && old < made.value && !p.ComesFrom(inAll, made.expr) {
				e.replace(inAll, made.text)
			}
		}
		if disabled := fieldValue(transport, "DisableKeepAlives"); disabled != nil && types.ExprString(disabled) == "true" {
			e.replace(disabled, "false")
		}
	}
	set := assignedLater(p, transport, idlePerHost)
	if value := fieldValue(transport, idlePerHost); value != nil {
		set = append(set, value)
	}
	if len(set) > 0 {
		idle := idleNumber(set[0], idlePerHost)
		idle.along = along
		return idle.changes(p)
	}
	return newIdleLimit(p, transport, idlePerHost, func(e *editor, made assignment) {
		e.addField(transport, idlePerHost, made.text)
		along(e, made)
	}), nil
}

// idleAfter sets the limit in a statement of its own, after the call that gives a transport or a client.
func idleAfter(p *flow.Program, call *ast.CallExpr) ([]Change, error) {
	if set := assignedLater(p, call, idlePerHost); len(set) > 0 {
		return idleNumber(set[0], idlePerHost).changes(p)
	}
	statement, suffix := assignmentOf(p, call), ""
	if statement == nil && typeName(p, call) != transportType {
		statement, suffix = serverStarted(p, p.Receiver(call)), ".Client()" // it returns the same one each time
	}
	if statement == nil {
		return nil, fmt.Errorf(
			"the transport at %s is not given a name, so there is nowhere to set %s",
			place(p, call),
			idlePerHost,
		)
	}
	return newIdleLimit(p, call, idlePerHost, func(e *editor, made assignment) {
		holder := holderIn(p, statement)
		transport := p.Text(holder) + suffix
		if typeName(p, call) != transportType {
			transport += ".Transport"
		}
		if typeName(p, holder) != transportType {
			transport += ".(*" + e.use(statement, "net/http", "Transport") + ")"
		}
		e.after(statement, idleAssignments(transport, made))
	}), nil
}

// assignmentOf returns the statement `x := e`, or nil.
func assignmentOf(p *flow.Program, e ast.Expr) ast.Stmt {
	statement, ok := p.Parent(e).(*ast.AssignStmt)
	if !ok || len(statement.Lhs) != 1 || statementAround(p, e) != statement || types.ExprString(statement.Lhs[0]) == "_" {
		return nil
	}
	return statement
}

// serverStarted returns the statement after which a test server has its client, or nil.
func serverStarted(p *flow.Program, server ast.Expr) ast.Stmt {
	for _, start := range p.Calls("(*net/http/httptest.Server).StartTLS", "(*net/http/httptest.Server).Start") {
		if statement, ok := p.Parent(start).(*ast.ExprStmt); ok && p.Editable(start) && p.Shares(p.Receiver(start), server) {
			return statement
		}
	}
	for _, made := range p.Calls("net/http/httptest.NewServer", "net/http/httptest.NewTLSServer") {
		if p.Editable(made) && p.ComesFrom(server, made) {
			return assignmentOf(p, made)
		}
	}
	return nil
}

// holderIn returns the x of `x := e` or of `x.Start()`.
func holderIn(p *flow.Program, statement ast.Stmt) ast.Expr {
	if assignment, ok := statement.(*ast.AssignStmt); ok {
		return assignment.Lhs[0]
	}
	return p.Receiver(statement.(*ast.ExprStmt).X.(*ast.CallExpr))
}

func idleAssignments(transport string, made assignment) string {
	text := fmt.Sprintf("%s.%s = %s", transport, idlePerHost, made.text)
	if made.value > defaultIdleInAll {
		text += fmt.Sprintf("\n%s.MaxIdleConns = %s", transport, made.text)
	}
	return text
}

func idleInDefault(p *flow.Program, request ast.Node) ([]Change, error) {
	const subject = "http.DefaultTransport's " + idlePerHost
	for statement := range flow.All[*ast.AssignStmt](p) {
		selector, ok := statement.Lhs[0].(*ast.SelectorExpr)
		if ok && selector.Sel.Name == idlePerHost && slices.Contains(transportsOf(p, selector.X, 0), nil) {
			return idleNumber(statement.Rhs[0], subject).changes(p)
		}
	}
	file := p.FileAt(request.Pos()).Syntax
	changes := newIdleLimit(p, request, subject, func(e *editor, made assignment) {
		last := file.Decls[len(file.Decls)-1]
		at := span{last.Pos(), last.Pos()}
		e.declare(request, fmt.Sprintf("func init() {\n\tif transport, ok := %s.(*%s); ok {\n\t\t%s\n\t}\n}",
			e.use(at, "net/http", "DefaultTransport"), e.use(at, "net/http", "Transport"),
			strings.ReplaceAll(idleAssignments("transport", made), "\n", "\n\t\t")))
	})
	changes[0].ID = subject
	changes[0].Caveats = []string{"It applies to all in the process that use the default transport."}
	return changes, nil
}

// idleDatabaseSites are the pools of database/sql, which close a connection that is returned beyond their idle limit.
func idleDatabaseSites(p *flow.Program) (sites []site) {
	const subject = "the limit on idle database connections"
	for _, open := range p.Calls("database/sql.Open", "database/sql.OpenDB") {
		statement, ok := p.Parent(open).(*ast.AssignStmt)
		if !ok || !p.Editable(open) || statementAround(p, open) != statement || p.Object(statement.Lhs[0]) == nil {
			continue
		}
		db := statement.Lhs[0]
		anchors := append(methodCalls(p, db), open)
		idles := slices.DeleteFunc(
			p.Calls(setMaxIdleConns),
			func(call *ast.CallExpr) bool { return !p.ComesFrom(p.Receiver(call), open) },
		)
		if len(idles) > 0 {
			sites = append(sites, idleNumber(idles[0].Args[0], subject).site(p, anchors...))
			continue
		}
		sites = append(sites, site{anchors, func() ([]Change, error) {
			last := withErrorCheck(p, statement)
			return newIdleLimit(p, open, subject, func(e *editor, made assignment) {
				e.after(last, fmt.Sprintf("%s.SetMaxIdleConns(%s)", p.Text(db), made.text))
			}), nil
		}})
	}
	return sites
}

// following returns the next statement in the same block, or nil.
func following(p *flow.Program, statement ast.Stmt) ast.Stmt {
	list := statements(p.Parent(statement))
	if at := slices.Index(list, statement); at >= 0 && at+1 < len(list) {
		return list[at+1]
	}
	return nil
}
