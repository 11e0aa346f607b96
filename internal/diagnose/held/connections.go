package held

import (
	"go/ast"
	"go/types"
	"strings"
)

// takeConnection notices "tx, err := db.Begin()" and "resp, err := client.Do(req)".
func (x *indexer) takeConnection(targets []ast.Expr, source ast.Expr) {
	call, ok := source.(*ast.CallExpr)
	if !ok || len(targets) != 2 {
		return
	}
	var kind Kind
	operand := call.Fun
	if fun, ok := call.Fun.(*ast.SelectorExpr); ok && x.isForeign(fun) {
		operand = fun.X
		switch {
		case takesConn.MatchString(fun.Sel.Name):
			kind = TakeConn
		case takesBody.MatchString(fun.Sel.Name) && x.usesWeb:
			kind = TakeBody
		}
	} else if callee := x.staticCallee(call.Fun); callee != nil {
		kind, operand = callee.hands()
	}
	taken := x.value(targets[0])
	if taken == nil {
		taken = x.newObject()
	}
	switch kind {
	case TakeConn:
		x.record(kind, taken, targets[0], call, call.Lparen).mayFail = true
	case TakeBody:
		merge(taken.part("Body").part(response), taken)
		x.record(kind, taken.part("Body"), operand, call, call.Lparen).mayFail = true
	}
}

// takeParameter notices a function that is given a response and returns one, such as a check of the status.
// Its caller has the response only if it comes back, so the function must close it on its other ways out.
func (x *indexer) takeParameter(f *Func) {
	kind, returned := f.hands()
	if kind != TakeBody {
		return
	}
	for _, field := range f.signature.Params.List {
		if len(field.Names) != 1 || types.ExprString(field.Type) != types.ExprString(returned) {
			continue
		}
		if taken := x.value(field.Names[0]); taken != nil {
			merge(taken.part("Body").part(response), taken)
			x.record(kind, taken.part("Body"), returned, field, field.Pos())
		}
	}
}

// holdParameters returns the state on entry to a function with what takeParameter found.
// An error among the parameters says whether there is a response.
func (w *walker) holdParameters(s *state) *state {
	var outcome string
	for _, field := range w.f.signature.Params.List {
		if len(field.Names) == 1 && types.ExprString(field.Type) == "error" {
			outcome = field.Names[0].Name
		}
	}
	for _, field := range w.f.signature.Params.List {
		for _, op := range w.ops[field] {
			s = s.take(Hold{Op: op, Since: op.Place, Sure: true, outcome: outcome, value: field.Names[0].Name})
		}
	}
	return s
}

var connectionTypes = map[string]Kind{
	"*http.Response": TakeBody, "*sql.Rows": TakeConn, "*sql.Tx": TakeConn, "*sql.Conn": TakeConn,
	"*sqlx.Rows": TakeConn, "*sqlx.Tx": TakeConn, "pgx.Rows": TakeConn, "pgx.Tx": TakeConn,
}

// hands returns what a function's caller takes, going by the type of the first of its two results, and that type.
func (f *Func) hands() (Kind, ast.Expr) {
	if f.signature.Results.NumFields() != 2 {
		return 0, nil
	}
	written := f.signature.Results.List[0].Type
	return connectionTypes[types.ExprString(written)], written
}

// response is the part of a body that leads back to its response.
const response = "response"

// isResponse tells an HTTP client's Get from any other, by its operand's name or by what is read of the result.
func isResponse(op *Op) bool {
	text, fields := strings.ToLower(op.Text), op.Object().part(response).parts
	return strings.Contains(text, "http") || fields["StatusCode"] != nil || fields["Status"] != nil ||
		fields["Header"] != nil || len(op.Object().Ops(Finish)) > 0
}

// Requests lists where the user's code gets an HTTP response. Those come first whose body nothing closes.
func (p *Program) Requests() []Place {
	var unclosed, closed []Place
	for _, op := range p.Ops(TakeBody) {
		switch {
		case !p.IsUsers(op.Func) || !isResponse(op):
		case len(op.Object().Ops(Finish)) == 0:
			unclosed = append(unclosed, op.Place)
		default:
			closed = append(closed, op.Place)
		}
	}
	return append(unclosed, closed...)
}
