package request_test

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/pprof"
	"runtime/trace"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
	"github.com/schedscope/schedscope/internal/diagnose/request"
)

// These tests trace the real net/http, so they fail if it changes how it serves. They count, and time nothing.

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// found is all that a Finder reported.
type found struct {
	*request.Finder
	requests []*request.Request
	setApart request.SetApart
}

func newFound() *found {
	f := &found{}
	f.Finder = request.NewFinder(func(r *request.Request) { f.requests = append(f.requests, r) })
	return f
}

func (f *found) counts() map[string]int {
	counts := map[string]int{}
	for _, r := range f.requests {
		counts[r.Endpoint.Name]++
	}
	return counts
}

func (f *found) expect(t *testing.T, want map[string]int, setApart request.SetApart) {
	t.Helper()
	if got := f.counts(); !maps.Equal(got, want) || f.setApart != setApart {
		t.Errorf("found %v and set apart %+v, want %v and %+v", got, f.setApart, want, setApart)
	}
	for _, r := range f.requests {
		if r.Start < 0 || r.End < r.Start || r.GoID == 0 {
			t.Errorf("%s is %+v", r.Endpoint.Name, r)
		}
	}
}

func record(t *testing.T, run func()) *found {
	t.Helper()
	if trace.IsEnabled() {
		t.Skip("a trace is running already")
	}
	var recorded bytes.Buffer
	must(t, trace.Start(&recorded))
	func() {
		defer trace.Stop()
		run()
	}()
	f := newFound()
	_, err := exectrace.Read(context.Background(), &recorded, exectrace.Options{}, f)
	must(t, err)
	f.setApart = f.Finish()
	return f
}

func slow(http.ResponseWriter, *http.Request)  { time.Sleep(100 * time.Microsecond) }
func other(http.ResponseWriter, *http.Request) { time.Sleep(100 * time.Microsecond) }

// named gives a request a task. Whether a handler that never waits is preempted, and so on a stack, is chance.
func named(_ http.ResponseWriter, r *http.Request) {
	_, task := trace.NewTask(r.Context(), "quick")
	task.End()
}

const slowName, otherName = "request_test.slow", "request_test.other"

func fetch(t *testing.T, server *httptest.Server, method, path string, times int) {
	t.Helper()
	for range times {
		var body io.Reader
		if method == http.MethodPost {
			body = strings.NewReader(strings.Repeat("x", 10_000))
		}
		r, err := http.NewRequest(method, server.URL+path, body)
		must(t, err)
		response, err := server.Client().Do(r)
		must(t, err)
		_, err = io.Copy(io.Discard, response.Body)
		must(t, err)
		must(t, response.Body.Close())
	}
}

// protocols start a server in each way that net/http can serve.
var protocols = map[string]func(*httptest.Server){
	"HTTP/1.1":          (*httptest.Server).Start,
	"HTTP/1.1 over TLS": (*httptest.Server).StartTLS,
	"no keep-alive": func(s *httptest.Server) {
		s.Config.SetKeepAlivesEnabled(false)
		s.Start()
	},
	"HTTP/2": func(s *httptest.Server) {
		s.EnableHTTP2 = true
		s.StartTLS()
	},
	"h2c": func(s *httptest.Server) {
		s.Config.Protocols = new(http.Protocols)
		s.Config.Protocols.SetUnencryptedHTTP2(true)
		s.Start()
		s.Client().Transport.(*http.Transport).Protocols = s.Config.Protocols
	},
}

// serve returns a server, and a function that stops it once each of its handlers' goroutines is through.
func serve(t *testing.T, handler http.Handler, start func(*httptest.Server)) (*httptest.Server, func()) {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	start(server)
	stop := sync.OnceFunc(func() {
		server.Close()
		awaitNo(t, serves)
	})
	t.Cleanup(stop)
	return server, stop
}

// awaitNo returns once no goroutine's traceback is busy.
func awaitNo(t *testing.T, busy func(traceback string) bool) {
	for range 10_000 {
		dump := httptest.NewRecorder()
		pprof.Handler("goroutine").ServeHTTP(dump, httptest.NewRequest(http.MethodGet, "/?debug=2", nil))
		if !slices.ContainsFunc(strings.Split(dump.Body.String(), "\n\n"), busy) {
			return
		}
		time.Sleep(time.Millisecond)
	}
	t.Error("a handler is still running")
}

func serves(traceback string) bool {
	return strings.Contains(traceback, "runHandler(") || strings.Contains(traceback, "(*conn).serve(")
}

// finishesRequest is true of a server's goroutine, unless it is parked until its next request.
func finishesRequest(traceback string) bool {
	parked := strings.Contains(traceback, "[IO wait") || strings.Contains(traceback, "[select")
	return strings.Contains(traceback, "runHandler(") || serves(traceback) && !parked
}

func TestEachProtocol(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/slow", slow)
	mux.HandleFunc("/quick", named)
	for protocol, start := range protocols {
		for _, midConnection := range []bool{false, true} {
			t.Run(fmt.Sprint(protocol, " ", midConnection), func(t *testing.T) {
				server, stop := serve(t, mux, start)
				if midConnection {
					fetch(t, server, http.MethodGet, "/quick", 1)
					awaitNo(t, finishesRequest) // or else the next request may be cut by the trace's start
				}
				f := record(t, func() {
					fetch(t, server, http.MethodGet, "/slow", 7)
					fetch(t, server, http.MethodPost, "/slow", 3)
					fetch(t, server, http.MethodGet, "/quick", 5)
					stop()
				})
				f.expect(t, map[string]int{slowName: 10, "quick": 5}, request.SetApart{})
			})
		}
	}
}

func TestTwoListenersShareNoName(t *testing.T) {
	first, stopFirst := serve(t, http.HandlerFunc(slow), (*httptest.Server).Start)
	second, _ := serve(t, http.HandlerFunc(slow), (*httptest.Server).Start)
	record(t, func() {
		// Which server gets which number is up to the runtime.
		fetch(t, first, http.MethodGet, "/", 2)
		fetch(t, second, http.MethodGet, "/", 2)
		second.Close()
		stopFirst()
	}).expect(t, map[string]int{slowName + " (server 1)": 2, slowName + " (server 2)": 2}, request.SetApart{})
}

func TestMiddlewareIsNotTheHandler(t *testing.T) {
	wrap := func(next http.HandlerFunc) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(time.Microsecond)
			next(w, r)
		}
	}
	mux := http.NewServeMux()
	mux.Handle("/slow", wrap(wrap(slow)))
	mux.Handle("/other", http.TimeoutHandler(wrap(wrap(other)), time.Hour, ""))
	server, stop := serve(t, wrap(mux.ServeHTTP), (*httptest.Server).Start)
	record(t, func() {
		fetch(t, server, http.MethodGet, "/slow", 2)
		fetch(t, server, http.MethodGet, "/other", 3)
		stop()
	}).expect(t, map[string]int{slowName: 2, otherName: 3}, request.SetApart{})
}

func TestStreamsAndProfilesAreNoRequests(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/slow", slow)
	mux.Handle("/debug/pprof/goroutine", pprof.Handler("goroutine"))
	mux.HandleFunc("/events", func(w http.ResponseWriter, _ *http.Request) {
		for range 4 {
			fmt.Fprint(w, "data: x\n\n")
			w.(http.Flusher).Flush()
			time.Sleep(time.Millisecond)
		}
	})
	for _, protocol := range []string{"HTTP/1.1", "HTTP/2"} {
		t.Run(protocol, func(t *testing.T) {
			server, stop := serve(t, mux, protocols[protocol])
			record(t, func() {
				fetch(t, server, http.MethodGet, "/events", 2)
				fetch(t, server, http.MethodGet, "/debug/pprof/goroutine?debug=2", 1)
				fetch(t, server, http.MethodGet, "/slow", 1)
				stop()
			}).expect(t, map[string]int{slowName: 1}, request.SetApart{Streams: 2})
		})
	}
}

// exchange sends text on a new connection, and reads until the server closes it.
func exchange(t *testing.T, server *httptest.Server, text string) {
	connection, err := net.Dial("tcp", server.Listener.Addr().String())
	must(t, err)
	_, err = io.WriteString(connection, text)
	must(t, err)
	_, _ = bufio.NewReader(connection).WriteTo(io.Discard) // a reset ends it too
	must(t, connection.Close())
}

func panics(http.ResponseWriter, *http.Request) {
	time.Sleep(time.Microsecond)
	panic("broken")
}

func TestUnusualConnections(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/slow", slow)
	mux.HandleFunc("/panic", panics)
	mux.HandleFunc("/hijack", func(w http.ResponseWriter, _ *http.Request) {
		if connection, _, err := w.(http.Hijacker).Hijack(); err == nil {
			_ = connection.Close()
		}
	})
	server, stop := serve(t, mux, (*httptest.Server).Start)
	get := func(path, header string) string { return "GET " + path + " HTTP/1.1\r\nHost: x\r\n" + header + "\r\n" }
	record(t, func() {
		exchange(t, server, get("/slow", "")+get("/slow", "")+get("/slow", "Connection: close\r\n"))
		exchange(t, server, get("/panic", ""))
		exchange(t, server, get("/hijack", ""))
		exchange(t, server, "not HTTP\r\n\r\n")
		stop()
	}).expect(t, map[string]int{slowName: 3, "request_test.panics": 1}, request.SetApart{Hijacked: 1})
}

func TestRequestsAtTheEdgesAreCut(t *testing.T) {
	for _, protocol := range []string{"HTTP/1.1", "HTTP/2"} {
		t.Run(protocol, func(t *testing.T) {
			entered, release := make(chan struct{}), make(chan struct{})
			server, _ := serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
				time.Sleep(time.Microsecond)
				entered <- struct{}{}
				<-release
				time.Sleep(time.Microsecond) // a handler that only wakes and exits is on no stack of the trace
			}), protocols[protocol])
			var client sync.WaitGroup
			client.Go(func() { fetch(t, server, http.MethodGet, "/", 2) })
			<-entered
			f := record(t, func() {
				release <- struct{}{}
				<-entered
			})
			close(release)
			client.Wait()
			f.expect(t, map[string]int{}, request.SetApart{Cut: 2})
		})
	}
}
