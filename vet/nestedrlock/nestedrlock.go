package nestedrlock

import (
	_ "embed"
	"go/ast"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"

	"github.com/schedscope/schedscope/internal/loops/code"
	"github.com/schedscope/schedscope/vet/internal/check"
	"github.com/schedscope/schedscope/vet/internal/locks"
)

//go:embed doc.go
var doc string

// Analyzer is the nestedrlock pass.
var Analyzer = check.New("nestedrlock", doc, find, (*ast.CallExpr)(nil))

func find(pkg *code.Package, c inspector.Cursor) []check.Finding {
	first := c.Node().(*ast.CallExpr)
	mutex, method := locks.Operation(pkg, first)
	if method != "RLock" {
		return nil
	}
	for _, call := range locks.CallsUnder(pkg, first) {
		if again, method := locks.Operation(pkg, call.CallExpr); method != "RLock" || !slices.Equal(again, call.Held) {
			continue
		}
		all := locks.Acquisitions(pkg, mutex.Field())
		writer := slices.IndexFunc(all, func(lock *ast.CallExpr) bool { return pkg.Callee(lock) == "sync.RWMutex.Lock" })
		if writer < 0 {
			return nil
		}
		return []check.Finding{{
			At:      call.Outer,
			Problem: "this call takes a read lock that is already held, which deadlocks if a writer comes in between",
			Advice:  "use code that does not lock here, or release the lock first",
			Related: []analysis.RelatedInformation{
				check.Related("the first RLock", first),
				check.Related("the second", call),
				check.Related("a writer", all[writer]),
			},
		}}
	}
	return nil
}
