package rewrite

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/schedscope/schedscope/internal/fix/flow"
	"github.com/schedscope/schedscope/internal/report"
)

// drainSites are the responses that are closed before their end is read. HTTP/1 can't use such a connection again.
func drainSites(p *flow.Program) (sites []site) {
	for _, closing := range p.Calls("(io.Closer).Close") {
		body, ok := p.Receiver(closing).(*ast.SelectorExpr)
		if !ok || typeName(p, body.X) != "net/http.Response" || !is[*ast.Ident](body.X) || !p.Editable(closing) {
			continue
		}
		statement := statementAround(p, closing)
		if statement == nil || p.Parent(closing) != statement || is[*ast.GoStmt](statement) || !leavesUnread(p, body) {
			continue
		}
		anchors := []ast.Node{closing}
		for _, origin := range p.Origins(body.X) {
			anchors = append(anchors, origin.Expr)
		}
		sites = append(sites, site{anchors, func() ([]Change, error) { return drain(p, body, statement), nil }})
	}
	return sites
}

// leavesUnread reports whether a body is only closed, or decoded once. One that is read in any other way
// may be read to its end already, or be a stream that has none.
func leavesUnread(p *flow.Program, body *ast.SelectorExpr) bool {
	function := declarationAround(p, body)
	return !slices.ContainsFunc(usesIn(p, function, body), func(use ast.Expr) bool {
		switch p.Callee(p.Parent(use)) {
		case "encoding/json.NewDecoder", "encoding/xml.NewDecoder":
			return slices.ContainsFunc(methodCalls(p, p.Parent(use).(ast.Expr)), func(method ast.Node) bool {
				loop := p.Loop(method)
				return flow.Contains(function, method) && loop != nil && !flow.Contains(loop, use)
			})
		}
		return methodOn(p, use) != "Close"
	})
}

func drain(p *flow.Program, body ast.Expr, closing ast.Stmt) []Change {
	e := &editor{Program: p}
	read := fmt.Sprintf("%s(%s, %s, 256<<10)", e.use(closing, "io", "CopyN"), e.use(closing, "io", "Discard"),
		p.Text(body))
	const why = " // so that the connection is used again"
	if is[*ast.DeferStmt](closing) {
		e.after(closing, "defer "+read+why)
	} else {
		e.before(closing, "_, _ = "+read+why)
	}
	change := newChange(p, report.KeepConnections, closing, "the rest of "+types.ExprString(body))
	change.Original = "unread"
	change.Judge = "It waits for up to 256 KiB more of each response. Check that the server ends them promptly."
	change.Options = []Option{{
		Label: "read", Summary: "Read the rest of " + types.ExprString(body) + " before it is closed", Edits: e.edits,
	}}
	return []Change{change}
}
