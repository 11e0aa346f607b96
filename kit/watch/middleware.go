package watch

import (
	"fmt"
	"net/http"
	"runtime/trace"
	"strings"
	"time"
)

// What a request leaves in the trace. schedscope diagnose reads the two categories.
const (
	requestTask   = "http.request"
	routeCategory = "route"
	slowCategory  = "schedscope.slow"
)

// responseDelay lets the server send a slow request's response before the snapshot ends.
const responseDelay = 20 * time.Millisecond

// Middleware names each request in execution traces, and saves a snapshot when a handler
// takes longer than limit. "schedscope diagnose" on that snapshot leads with that request.
//
// The name is the method and [http.Request.Pattern], so wrap the ServeMux directly:
// middleware between the two that copies the request hides the pattern. Without a
// pattern it is the path with its variable parts folded, as in "GET /orders/{id}",
// for up to 256 names. It never holds the query.
//
// Snapshots need [Evidence.Dir] and a limit above 0, and are at least [Evidence.MinGap]
// apart. The request does not wait for its snapshot. Upgraded connections, event streams
// and /debug/pprof are long by design, and cause none. Set [Evidence.Window] above the
// slowest request that you expect, or its start will be missing.
//
// The handler gets the ResponseWriter as it is. While nothing records a trace, it also
// gets the request as it is, and the middleware does nothing.
func (w *Watcher) Middleware(limit time.Duration) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(response http.ResponseWriter, r *http.Request) {
			if trace.IsEnabled() {
				w.serveTraced(next, response, r, limit)
			} else {
				next.ServeHTTP(response, r)
			}
		})
	}
}

func (w *Watcher) serveTraced(next http.Handler, response http.ResponseWriter, r *http.Request, limit time.Duration) {
	start := time.Now()
	ctx, task := trace.NewTask(r.Context(), requestTask)
	traced := r.WithContext(ctx)
	defer func() {
		took := time.Since(start)
		// Outer middleware reads the pattern from r, and the server removes r's uploaded files.
		r.Pattern = traced.Pattern
		r.MultipartForm = traced.MultipartForm
		route := w.routes.name(r)
		trace.Log(ctx, routeCategory, route)

		slow := limit > 0 && took > limit && !isLongByDesign(response, r)
		if !slow || w.collector == nil || w.collector.begin(time.Now()) != nil {
			task.End()
			return
		}
		detail := fmt.Sprintf("took %v, above %v", took.Round(time.Microsecond), limit)
		trace.Log(ctx, slowCategory, detail)
		task.End()
		why := trigger{label: "slow-request", detail: fmt.Sprintf(" of %s, which %s", route, detail)}
		time.AfterFunc(responseDelay, func() { _, _ = w.collector.finish(why) }) // the result is an event
	}()
	next.ServeHTTP(response, traced)
}

func isLongByDesign(response http.ResponseWriter, r *http.Request) bool {
	upgrade := r.Header.Get("Upgrade")
	upgraded := upgrade != "" && upgrade != "h2c" // some clients offer h2c with every request
	return upgraded || r.Method == http.MethodConnect || strings.Contains(r.URL.Path, "/debug/pprof/") ||
		strings.HasPrefix(response.Header().Get("Content-Type"), "text/event-stream")
}
