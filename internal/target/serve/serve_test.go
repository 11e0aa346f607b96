package serve

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func loadFor(t *testing.T, ready string) *Load {
	t.Helper()
	load, err := Parse(ready, "go version")
	if err != nil {
		t.Fatal(err)
	}
	return load
}

// starting returns a load whose server listens only once it is started, and the function that starts it.
func starting(t *testing.T, ended <-chan struct{}, handler http.HandlerFunc) (*Load, func() (<-chan struct{}, error)) {
	t.Helper()
	var started atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !started.Load() {
			panic(http.ErrAbortHandler)
		}
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	return loadFor(t, server.URL+"/?token=secret"), func() (<-chan struct{}, error) {
		started.Store(true)
		return ended, nil
	}
}

func TestStartWaitsOutUnavailable(t *testing.T) {
	var asked atomic.Int32
	load, start := starting(t, nil, func(w http.ResponseWriter, _ *http.Request) {
		if asked.Add(1) < 3 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	if err := load.Start(t.Context(), time.Minute, start); err != nil || asked.Load() != 3 {
		t.Errorf("ready after %d requests, %v", asked.Load(), err)
	}
	for _, taken := range []*Load{load, loadFor(t, "tcp://"+load.ready.Host)} {
		if err := taken.Start(t.Context(), time.Minute, start); err == nil || !strings.Contains(err.Error(), "already answers") {
			t.Errorf("%s is taken, but gave %v", taken.ready, err)
		}
	}
}

func TestStartGivesUp(t *testing.T) {
	badGateway := func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }
	load, start := starting(t, nil, badGateway)
	err := load.Start(t.Context(), time.Millisecond, start)
	if err == nil || !strings.Contains(err.Error(), "502") || strings.Contains(err.Error(), "secret") {
		t.Errorf("a server that is never ready gave %v", err)
	}
	ended := make(chan struct{})
	close(ended)
	load, start = starting(t, ended, badGateway)
	if err := load.Start(t.Context(), time.Minute, start); !errors.Is(err, ErrEnded) {
		t.Errorf("a server that ended gave %v", err)
	}
}

func TestParseRefusesHalfAServer(t *testing.T) {
	for _, flags := range [][2]string{{"", "go"}, {"http://localhost", ""}, {"localhost:80", "go"}, {"tcp://localhost", "go"}, {"http://localhost", "a | b"}} {
		if _, err := Parse(flags[0], flags[1]); err == nil {
			t.Errorf("--ready %q --load %q gave no error", flags[0], flags[1])
		}
	}
}
