package breaker

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestHandlerRejects(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := mustNew(t, Config{MinCalls: 1})
		repeat(b, 1, fail)
		time.Sleep(1500 * time.Millisecond)
		w := httptest.NewRecorder()
		b.Handler(http.NotFoundHandler()).ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/", nil))
		if w.Code != http.StatusServiceUnavailable || w.Header().Get("Retry-After") != "29" {
			t.Errorf("got %d with %v", w.Code, w.Header())
		}
	})
}

func TestWhatHandlerCounts(t *testing.T) {
	good, failed := Counts{Calls: 1}, Counts{Calls: 1, Failed: 1}
	for name, c := range map[string]struct {
		serve func(w http.ResponseWriter, leave func())
		want  Counts
	}{
		"nothing written": {func(http.ResponseWriter, func()) {}, good},
		"404":             {func(w http.ResponseWriter, _ func()) { w.WriteHeader(http.StatusNotFound) }, good},
		"500 after hints": {func(w http.ResponseWriter, _ func()) {
			w.WriteHeader(http.StatusEarlyHints)
			w.WriteHeader(http.StatusInternalServerError)
		}, failed},
		"500 too late": {func(w http.ResponseWriter, _ func()) {
			_, _ = io.CopyN(w, strings.NewReader("ok"), 2)
			w.WriteHeader(http.StatusInternalServerError)
		}, good},
		"500 after an upgrade": {func(w http.ResponseWriter, _ func()) {
			w.WriteHeader(http.StatusSwitchingProtocols)
			w.WriteHeader(http.StatusInternalServerError)
		}, good},
		"panic":       {func(http.ResponseWriter, func()) { panic("boom") }, failed},
		"client left": {func(w http.ResponseWriter, leave func()) { leave(); w.WriteHeader(http.StatusBadGateway) }, Counts{}},
		"client left halfway": {func(w http.ResponseWriter, leave func()) {
			w.WriteHeader(http.StatusOK)
			leave()
			panic(http.ErrAbortHandler)
		}, Counts{}},
		"slow":          {func(http.ResponseWriter, func()) { time.Sleep(time.Second) }, Counts{Calls: 1, Slow: 1}},
		"long stream":   {func(w http.ResponseWriter, _ func()) { w.(http.Flusher).Flush(); time.Sleep(time.Hour) }, good},
		"broken stream": {func(w http.ResponseWriter, _ func()) { w.(http.Flusher).Flush(); panic("boom") }, failed},
	} {
		synctest.Test(t, func(t *testing.T) {
			b := mustNew(t, Config{})
			ctx, leave := context.WithCancel(t.Context())
			defer leave()
			h := b.Handler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { c.serve(w, leave) }))
			panicked := panicOf(func() {
				h.ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(ctx, http.MethodGet, "/", nil))
			})
			if got := b.Snapshot().Total; got != c.want || name == "panic" && panicked != "boom" {
				t.Errorf("%s: counted %+v, want %+v; recovered %v", name, got, c.want, panicked)
			}
		})
	}
}

func TestAFlushThatSendsNothingAnswersNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := mustNew(t, Config{})
		h := b.Handler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.(http.Flusher).Flush()
			time.Sleep(time.Second)
			w.WriteHeader(http.StatusInternalServerError)
		}))
		w := httptest.NewRecorder()
		http.TimeoutHandler(h, time.Minute, "").ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/", nil))
		if got := b.Snapshot().Total; w.Code != http.StatusInternalServerError || got != (Counts{Calls: 1, Failed: 1, Slow: 1}) {
			t.Errorf("the client got %d, and the breaker counted %+v", w.Code, got)
		}
	})
}

func TestStreamsOnARealServer(t *testing.T) {
	for name, begin := range map[string]func(http.ResponseWriter) (io.Closer, error){
		"flush": func(w http.ResponseWriter) (io.Closer, error) {
			_, _ = io.WriteString(w, "first\n")
			w.(http.Flusher).Flush()
			return io.NopCloser(nil), http.NewResponseController(w).SetWriteDeadline(time.Time{})
		},
		"hijack": func(w http.ResponseWriter) (io.Closer, error) {
			conn, _, err := w.(http.Hijacker).Hijack()
			if err == nil {
				_, err = io.WriteString(conn, "HTTP/1.0 200 OK\r\n\r\nfirst\n")
			}
			return conn, err
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := mustNew(t, Config{})
			looked := make(chan Counts)
			server := httptest.NewServer(b.Handler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				stream, err := begin(w)
				if err != nil {
					t.Error(err)
					return
				}
				looked <- b.Snapshot().Total
				_ = stream.Close()
			})))
			defer server.Close()
			resp, err := server.Client().Get(server.URL)
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _ = resp.Body.Close() }()
			line, err := bufio.NewReader(resp.Body).ReadString('\n')
			if counts := <-looked; line != "first\n" || counts.Calls != 1 {
				t.Errorf("while the handler ran: read %q (%v), counted %+v", line, err, counts)
			}
		})
	}
}

func TestCloseNotifyReachesTheHandler(t *testing.T) {
	notified := make(chan bool)
	server := httptest.NewServer(mustNew(t, Config{}).Handler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		gone := w.(interface{ CloseNotify() <-chan bool }).CloseNotify()
		if err := w.(http.Pusher).Push("/style.css", nil); !errors.Is(err, http.ErrNotSupported) {
			t.Errorf("Push over HTTP/1.1 returned %v", err)
		}
		w.(http.Flusher).Flush()
		notified <- <-gone
	})))
	defer server.Close()
	response, err := server.Client().Get(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	_ = response.Body.Close()
	if !<-notified {
		t.Error("the handler was not told that its client had left")
	}
}
