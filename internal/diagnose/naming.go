package diagnose

import (
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/diagnose/request"
	"github.com/schedscope/schedscope/internal/report"
)

// namingNotes says how to get names, if some requests lack theirs. noRoutes is Recording.NoRoutes.
func namingNotes(endpoints []report.Endpoint, noRoutes string) []string {
	lacksRoute := func(e report.Endpoint) bool { return e.Partial || strings.HasPrefix(e.Name, request.UnnamedPrefix) }
	if !slices.ContainsFunc(endpoints, lacksRoute) {
		return nil
	}
	const middleware = "wrap the handler in kit/watch's middleware, or open a runtime/trace task for each request."
	if noRoutes != "" {
		return []string{"Requests have no routes, because " + noRoutes + ", or " + middleware}
	}
	return []string{"This trace has no routes, so only the requests that waited in a handler have a name. " +
		"To name them all, diagnose the server's main package with --ready and --load, " + middleware}
}
