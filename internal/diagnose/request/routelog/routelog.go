// Package routelog has the source that makes a server log each request's route to the execution trace.
// It is compiled into the user's program through an overlay.
package routelog

import (
	"bytes"
	_ "embed"
	"fmt"
)

// The categories of the logs.
const (
	// Path is "METHOD /path", never with the query. If it is repeated, a prefix may have been stripped since.
	Path = "schedscope.path"
	// Pattern is what a router matched. Each of several nested routers logs its own.
	Pattern = "schedscope.pattern"
	// Method is a gRPC call's "/package.Service/Method".
	Method = "schedscope.method"
	// Stream follows Method for a streaming call.
	Stream = "schedscope.stream"
)

// HTTPFile is to be added to net/http, whose server.go calls it after HookServer.
//
//go:embed http.go.txt
var HTTPFile []byte

// GRPCFile is to be added to a main package that depends on grpc-go. It uses no recent features,
// and prefixes every name, since it is compiled at their language version and in their package's scope.
//
//go:embed grpc.go.txt
var GRPCFile []byte

// hooks are the calls to add to net/http's server.go, each after the only line that ends with its anchor.
var hooks = []struct{ anchor, call string }{
	{"func (sh serverHandler) ServeHTTP(rw ResponseWriter, req *Request) {", " schedscopeServe(sh.srv.Handler, req);"},
	{"r.Pattern, r.pat, r.matches = mux.findHandler(r)", "; schedscopeRouted(h, r)"},
	{"func (f HandlerFunc) ServeHTTP(w ResponseWriter, r *Request) {", " schedscopeHandle(r);"},
}

// HookServer returns net/http's server.go with the calls that log routes. Every line keeps its number.
func HookServer(source []byte) ([]byte, error) {
	for _, hook := range hooks {
		line := []byte(hook.anchor + "\n")
		if bytes.Count(source, line) != 1 {
			return nil, fmt.Errorf("this release's net/http has no line %q", hook.anchor)
		}
		source = bytes.Replace(source, line, []byte(hook.anchor+hook.call+"\n"), 1)
	}
	return source, nil
}
