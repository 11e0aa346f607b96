package watch

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func startRecording(t *testing.T) (w *Watcher, dir string) {
	t.Helper()
	dir = t.TempDir()
	w, err := Start(Config{Rules: []Rule{}, Logger: silent, Evidence: Evidence{Dir: dir}})
	must(t, err)
	t.Cleanup(w.Stop)
	return w, dir
}

func pause(http.ResponseWriter, *http.Request) { time.Sleep(time.Millisecond) }

func TestSlowRequestsSaveOneSnapshot(t *testing.T) {
	w, dir := startRecording(t)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /orders/{number}", pause)
	handler := w.Middleware(time.Microsecond)(mux)
	var requests sync.WaitGroup
	for range 20 {
		requests.Go(func() {
			r := httptest.NewRequest(http.MethodGet, "/orders/7?token=swordfish", nil)
			handler.ServeHTTP(httptest.NewRecorder(), r)
			if r.Pattern != "GET /orders/{number}" {
				t.Errorf("outer middleware sees the pattern %q", r.Pattern)
			}
		})
	}
	requests.Wait()
	w.Stop()

	events := w.State().Events
	if len(namesIn(t, dir)) != 1 || len(events) != 1 || !strings.Contains(events[0].Message, "of GET /orders/{number}, which took") {
		t.Fatalf("got %v and %+v", namesIn(t, dir), events)
	}
	content, err := os.ReadFile(events[0].File)
	must(t, err)
	for text, want := range map[string]bool{"GET /orders/{number}": true, "route": true, "schedscope.slow": true, "swordfish": false} {
		if bytes.Contains(content, []byte(text)) != want {
			t.Errorf("%q in the snapshot: want %v", text, want)
		}
	}
}

func TestRequestsThatSaveNoSnapshot(t *testing.T) {
	w, dir := startRecording(t)
	serve := func(limit time.Duration, target, upgrade, contentType string) {
		r := httptest.NewRequest(http.MethodGet, target, nil)
		r.Header.Set("Upgrade", upgrade)
		recorder := httptest.NewRecorder()
		w.Middleware(limit)(http.HandlerFunc(func(response http.ResponseWriter, r *http.Request) {
			if response != recorder {
				t.Error("the ResponseWriter was wrapped")
			}
			response.Header().Set("Content-Type", contentType)
			pause(response, r)
		})).ServeHTTP(recorder, r)
	}
	serve(time.Hour, "/", "", "")
	serve(0, "/", "", "")
	serve(1, "/", "websocket", "")
	serve(1, "/", "", "text/event-stream")
	serve(1, "/debug/pprof/trace", "", "")
	w.Stop()
	serve(1, "/", "", "")
	if names := namesIn(t, dir); len(names) > 0 {
		t.Errorf("saved %v", names)
	}
}

func TestASlowRequestThatPanicsIsSavedAndStillPanics(t *testing.T) {
	w, dir := startRecording(t)
	handler := w.Middleware(1)(http.HandlerFunc(func(response http.ResponseWriter, r *http.Request) {
		pause(response, r)
		panic("broken")
	}))
	panicked := guard(func() { handler.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil)) })
	w.Stop()
	if names := namesIn(t, dir); panicked != "broken" || len(names) != 1 {
		t.Errorf("panicked with %v, and saved %v", panicked, names)
	}
}

func TestRouteNames(t *testing.T) {
	var names routeNames
	for request, want := range map[[3]string]string{
		{"HEAD", "/a/1", "GET /a/{x}"}:                             "HEAD /a/{x}",
		{"POST", "/a/1", "example.com/a/"}:                         "POST example.com/a/",
		{"GET", "/v2/orders/1234/items?q=1"}:                       "GET /v2/orders/{id}/items",
		{"GET", "/oauth2/3f2a9c1e-77b0-4c5e-9d11-0a8e6b5c4d3f/"}:   "GET /oauth2/{id}/",
		{"GET", "/users/ann@example.com/a%0Ab"}:                    "GET /users/{id}/{id}",
		{"BREW", "/" + strings.Repeat("x", 99) + "/b/c/d/e/f/g/h"}: "OTHER /{id}/b/c/d/e/f/g/h",
		{"GET", strings.Repeat("/a", 99)}:                          "GET /a/a/a/a/a/a/a/a/...",
	} {
		r := httptest.NewRequest(request[0], request[1], nil)
		r.Pattern = request[2]
		if got := names.name(r); got != want {
			t.Errorf("%v is named %q, want %q", request, got, want)
		}
	}

	distinct := map[string]bool{}
	for i := range 26 * 26 {
		distinct[names.name(httptest.NewRequest(http.MethodGet, fmt.Sprintf("/%c/%c", 'a'+i/26, 'a'+i%26), nil))] = true
	}
	known := names.name(httptest.NewRequest(http.MethodGet, "/v2/orders/5/items", nil))
	if len(distinct) > maxFoldedRoutes || !distinct["GET (other)"] || known != "GET /v2/orders/{id}/items" {
		t.Errorf("%d names, and a known route is now %q", len(distinct), known)
	}
}

func TestSnapshotOnDemand(t *testing.T) {
	w, dir := startRecording(t)
	files := make([]string, 3)
	var callers sync.WaitGroup
	for i := range files {
		callers.Go(func() {
			var err error
			if files[i], err = w.Snapshot(); err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
	slices.Sort(files)
	if names := namesIn(t, dir); len(names) != len(files) || !strings.HasSuffix(files[0], names[0]) {
		t.Errorf("returned %v, and saved %v", files, names)
	}

	w.Stop()
	if _, err := w.Snapshot(); err == nil || !strings.Contains(err.Error(), "stopped") {
		t.Errorf("after Stop: %v", err)
	}
	off, err := Start(Config{Logger: silent})
	must(t, err)
	defer off.Stop()
	if _, err := off.Snapshot(); err == nil || !strings.Contains(err.Error(), "Evidence.Dir") {
		t.Errorf("without evidence: %v", err)
	}
}
