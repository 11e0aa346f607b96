package capture

import (
	"debug/buildinfo"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/pprof"
	"os"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

const (
	secret     = "s3cret"
	traceStart = "go 1.26 trace\x00\x00\x00"
)

// fetch asks a made-up server, with a secret in every place that can hold one.
func fetch(t *testing.T, address, path string) (content string, notes []string, err error) {
	t.Helper()
	server, err := NewServer(strings.Replace(address, "//", "//me:"+secret+"@", 1)+path+"?token="+secret, []string{"X-Key: " + secret})
	if err != nil {
		t.Fatal(err)
	}
	server.maxBytes = 1e6
	fetched, err := server.Fetch(t.Context(), 500*time.Millisecond, t.TempDir())
	name, notes := fetched.Path, fetched.Notes
	if said := fmt.Sprint(server, notes, err); strings.Contains(said, secret) {
		t.Errorf("a secret is in %q", said)
	}
	data, _ := os.ReadFile(name)
	return string(data), notes, err
}

func serveWith(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestFetchAsksForAProfileBesideTheTrace(t *testing.T) {
	for path, base := range map[string]string{
		"": "/debug/pprof", "/debug/pprof/": "/debug/pprof", "/debug/pprof/trace": "/debug/pprof", "/app/": "/app/debug/pprof",
		"/pods/pprof-demo/proxy": "/pods/pprof-demo/proxy/debug/pprof", "/pprof/a%2Fb/debug/pprof": "/pprof/a%2Fb/debug/pprof",
	} {
		profiling := make(chan string, 1)
		content, notes, err := fetch(t, serveWith(t, func(w http.ResponseWriter, r *http.Request) {
			_, password, _ := r.BasicAuth()
			switch {
			case password != secret || r.Header.Get("X-Key") != secret || r.FormValue("token") != secret:
				w.WriteHeader(http.StatusForbidden)
			case r.URL.EscapedPath() == base+"/profile":
				profiling <- r.FormValue("seconds")
				<-r.Context().Done()
			case r.URL.EscapedPath() == base+"/goroutine":
				pprof.Handler("goroutine").ServeHTTP(w, r)
			case r.URL.EscapedPath() == base+"/trace":
				fmt.Fprint(w, traceStart, r.FormValue("seconds"), " ", <-profiling)
			}
		}), path)
		if content != traceStart+"0.5 1" || notes != nil || err != nil {
			t.Errorf("%q: %q, %v, %v", path, content, notes, err)
		}
	}
}

func TestEachFailureHasItsOwnMessage(t *testing.T) {
	answer := func(code int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body+secret, code) }
	}
	for want, handler := range map[string]http.HandlerFunc{
		"already being taken":    answer(500, "Could not enable tracing: tracing is already enabled"),
		"would outlast":          answer(400, "profile duration exceeds server's WriteTimeout"),
		"Import net/http/pprof":  answer(404, ""),
		"wants authentication":   answer(401, ""),
		"502 Bad Gateway":        answer(502, ""),
		"probably a login page":  answer(200, "<!DOCTYPE html><form>"),
		"not an execution trace": answer(200, "{}"),
		"redirects":              func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/login?"+secret, http.StatusFound) },
		"closed the connection":  func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"more than the limit": func(w http.ResponseWriter, _ *http.Request) {
			for err := error(nil); err == nil; {
				_, err = io.WriteString(w, strings.Repeat(traceStart, 1000))
			}
		},
	} {
		if _, _, err := fetch(t, serveWith(t, handler), ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	gone := httptest.NewServer(nil)
	gone.Close()
	if _, _, err := fetch(t, gone.URL, ""); err == nil || !strings.Contains(err.Error(), "refused") {
		t.Errorf("got %v", err)
	}
}

func TestAServerWithOnlyTheIndex(t *testing.T) {
	for _, path := range []string{"", "/admin/pprof"} {
		if _, _, err := fetch(t, serveWith(t, pprof.Index), path); err == nil || !strings.Contains(err.Error(), "Register pprof.Trace") {
			t.Errorf("%q: got %v", path, err)
		}
	}
}

func TestAServerThatNeverFinishes(t *testing.T) {
	server, _ := NewServer(serveWith(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, strings.Repeat(traceStart, 1000))
		<-r.Context().Done()
	}), nil)
	server.grace = 50 * time.Millisecond
	if _, err := server.Fetch(t.Context(), time.Millisecond, t.TempDir()); err == nil || !strings.Contains(err.Error(), "had not finished") {
		t.Errorf("got %v", err)
	}
}

func TestWhatArrivedBeforeABreakIsKept(t *testing.T) {
	sent := strings.Repeat(traceStart, 1000)
	content, notes, err := fetch(t, serveWith(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "999999")
		fmt.Fprint(w, sent)
	}), "")
	if content != sent || len(notes) != 1 || err != nil {
		t.Errorf("%d bytes, %v, %v", len(content), notes, err)
	}
}

func TestABadHeaderIsRefusedWithoutBeingShown(t *testing.T) {
	for _, header := range []string{"Bearer " + secret, "Bearer " + secret + ":x", "A: " + secret + "\r\nB: c"} {
		if _, err := NewServer("http://example.invalid", []string{header}); err == nil || strings.Contains(err.Error(), secret) {
			t.Errorf("%q: %v", header, err)
		}
	}
}

func TestWhyGOMAXPROCSIgnoresALimit(t *testing.T) {
	oldLine := &buildinfo.BuildInfo{GoVersion: "go1.26.1", Settings: []debug.BuildSetting{{Key: "DefaultGODEBUG", Value: "containermaxprocs=0"}}}
	for _, c := range [][2]summary.LimitIgnoredReason{
		{limitIgnoredReason(oldLine, "8", ""), summary.ProcsSet},
		{limitIgnoredReason(oldLine, "", ""), summary.OldGoLine},
		{limitIgnoredReason(oldLine, "", "containermaxprocs=1"), summary.UnknownReason},
		{limitIgnoredReason(&buildinfo.BuildInfo{GoVersion: "go1.24.3"}, "", ""), summary.OldToolchain},
		{limitIgnoredReason(nil, "", ""), summary.UnknownReason},
	} {
		if c[0] != c[1] {
			t.Errorf("got %d, want %d", c[0], c[1])
		}
	}
}
