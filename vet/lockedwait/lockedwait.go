package lockedwait

import (
	_ "embed"
	"fmt"
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/schedscope/schedscope/internal/loops/code"
	"github.com/schedscope/schedscope/vet/internal/check"
	"github.com/schedscope/schedscope/vet/internal/locks"
)

//go:embed doc.go
var doc string

// Analyzer is the lockedwait pass.
var Analyzer = check.New("lockedwait", doc, find, (*ast.CallExpr)(nil))

// networkCalls matches the standard functions that wait for another machine.
var networkCalls = regexp.MustCompile(`^(` + strings.Join([]string{
	`(net|crypto/tls)\.(Dialer\.)?Dial(Context|Timeout|TCP|WithDialer)?`,
	`net\.(Resolver\.)?Lookup(Addr|CNAME|Host|IP|IPAddr|NetIP|MX|NS|SRV|TXT)`,
	`net/http\.(Client\.)?(Do|Get|Head|Post|PostForm)`,
	`net/rpc\.(Client\.Call|Dial\w*)`,
	`net/smtp\.(SendMail|Dial)`,
	`database/sql\.(DB|Conn|Stmt|Tx)\.(Exec|Query|QueryRow|Ping)(Context)?`,
}, "|") + `)$`)

func find(pkg *code.Package, c inspector.Cursor) []check.Finding {
	lock := c.Node().(*ast.CallExpr)
	mutex, method := locks.Operation(pkg, lock)
	if method != "Lock" && method != "RLock" || inTest(pkg, lock) {
		return nil
	}
	wait, what := firstWait(pkg, lock)
	if what == "" || isNew(pkg, mutex[0], c) {
		return nil
	}
	all := locks.Acquisitions(pkg, mutex.Field())
	stalled := slices.IndexFunc(all, func(other *ast.CallExpr) bool {
		bothRead := method == "RLock" && pkg.Callee(other) == pkg.Callee(lock)
		_, waitsToo := firstWait(pkg, other)
		return !bothRead && waitsToo == "" && !inTest(pkg, other)
	})
	if stalled < 0 {
		return nil
	}
	finding := check.Finding{
		At:      wait.Outer,
		Problem: fmt.Sprintf("this %s while a mutex is held, so every goroutine that needs the mutex waits too", what),
		Advice:  "release the mutex first, and take it again to store the result",
		Related: []analysis.RelatedInformation{
			check.Related("the lock", lock), check.Related("one that waits for it", all[stalled]),
		},
	}
	if wait.CallExpr != wait.Outer {
		finding.Related = append(finding.Related, check.Related("the wait", wait))
	}
	return []check.Finding{finding}
}

// firstWait returns the first call under a lock that waits, and what it does, or "" if there is none.
func firstWait(pkg *code.Package, lock *ast.CallExpr) (locks.Call, string) {
	for _, call := range locks.CallsUnder(pkg, lock) {
		switch {
		case sleeps(pkg, call.CallExpr):
			return call, "sleeps"
		case networkCalls.MatchString(pkg.Callee(call.CallExpr)), isGRPC(pkg, call.CallExpr):
			return call, "waits for the network"
		}
	}
	return locks.Call{}, ""
}

func sleeps(pkg *code.Package, call *ast.CallExpr) bool {
	switch pkg.Callee(call) {
	case "time.Sleep":
	case "time.After": // in a select it is only a limit
		stmt := pkg.Cursor(call).Parent().Parent()
		if clause, ok := stmt.Parent().Node().(*ast.CommClause); ok && clause.Comm == stmt.Node() ||
			code.Received(stmt.Node()) != call {
			return false
		}
	default:
		return false
	}
	length, constant := pkg.Int(call.Args[0])
	return !constant || time.Duration(length) >= time.Millisecond
}

// isGRPC recognises a unary method of a generated client: it takes a context, a request and call options.
func isGRPC(pkg *code.Package, call *ast.CallExpr) bool {
	signature, ok := pkg.TypeOf(call.Fun).(*types.Signature)
	if !ok || signature.Params().Len() != 3 || signature.Results().Len() != 2 {
		return false
	}
	_, unary := signature.Results().At(0).Type().(*types.Pointer)
	return unary && signature.Params().At(2).Type().String() == "[]google.golang.org/grpc.CallOption"
}

// isNew reports whether v is still being constructed at c, so that no other goroutine can have it: this
// function made it, or it is the receiver of an unexported method that is only called on such values.
func isNew(pkg *code.Package, v *types.Var, c inspector.Cursor) bool {
	decl, ok := code.FunctionAround(c).Node().(*ast.FuncDecl)
	if !ok || v.Kind() != types.RecvVar || decl.Name.IsExported() {
		return isMadeHere(pkg, v, c)
	}
	uses := slices.DeleteFunc(slices.Clone(pkg.Mentions(pkg.TypesInfo.Defs[decl.Name])), func(use inspector.Cursor) bool {
		return use.Node() == decl.Name || inTest(pkg, use.Node())
	})
	return len(uses) > 0 && !slices.ContainsFunc(uses, func(use inspector.Cursor) bool {
		method, ok := use.Parent().Node().(*ast.SelectorExpr)
		_, started := use.Parent().Parent().Parent().Node().(*ast.GoStmt)
		return !ok || started || !isMadeHere(pkg, pkg.Var(method.X), use)
	})
}

func isMadeHere(pkg *code.Package, v *types.Var, c inspector.Cursor) bool {
	if v == nil || v.Kind() != types.LocalVar || !code.Within(v, code.FunctionAround(c).Node()) {
		return false
	}
	value := pkg.Value(pkg.Mentions(v)[0].Node().(*ast.Ident))
	if address, ok := value.(*ast.UnaryExpr); ok {
		value = address.X
	}
	_, literal := value.(*ast.CompositeLit)
	return literal || pkg.CallTo(value, "new") != nil
}

func inTest(pkg *code.Package, node ast.Node) bool {
	return strings.HasSuffix(pkg.Fset.File(node.Pos()).Name(), "_test.go")
}
