package request

import (
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// expectDeclared fails for each function that its package, as the module in dir has it, does not declare.
func expectDeclared(t *testing.T, dir string, functions ...string) {
	t.Helper()
	declared := map[string]bool{}
	for _, function := range functions {
		path := summary.Frame{Function: function}.Package()
		if !declared[path] {
			declared[path] = true
			for _, name := range declarations(t, dir, path) {
				declared[path+"."+name] = true
			}
		}
		if !declared[strings.TrimSuffix(function, ".func1")] {
			t.Errorf("%s is gone: update functions.go, and keep the old name for traces from older releases", function)
		}
	}
}

func declarations(t *testing.T, dir, path string) (names []string) {
	t.Helper()
	context := build.Default
	context.Dir, _ = filepath.Abs(dir)
	found, err := context.Import(path, context.Dir, 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range found.GoFiles {
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(found.Dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for _, decl := range file.Decls {
			function, ok := decl.(*ast.FuncDecl)
			switch {
			case !ok:
			case function.Recv == nil:
				names = append(names, function.Name.Name)
			default:
				receiver := types.ExprString(function.Recv.List[0].Type)
				if receiver[0] == '*' {
					receiver = "(" + receiver + ")"
				}
				names = append(names, receiver+"."+function.Name.Name)
			}
		}
	}
	return names
}

func TestStandardFunctionsHaveNotMoved(t *testing.T) {
	expectDeclared(t, ".",
		httpAccept, httpConnection, httpDeferred, httpHandshake, httpPeek, httpReadRequest, httpReadPreface,
		httpWatchClose, httpHandler, httpHandlerFunc, httpFinish, httpWrite, httpSendFile, httpFlush, httpStopWatch,
		httpHijack, httpTimeout, httpProxyCopy, http2Connection, http2Handler, http2Flush, http2Finish, trySend)
}
