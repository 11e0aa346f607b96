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

func TestAwaitWaitsOutUnavailable(t *testing.T) {
	var asked atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if asked.Add(1) < 3 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	defer server.Close()
	if err := loadFor(t, server.URL).Await(t.Context(), nil, time.Minute); err != nil || asked.Load() != 3 {
		t.Errorf("ready after %d requests, %v", asked.Load(), err)
	}
	for _, ready := range []string{server.URL, strings.Replace(server.URL, "http", "tcp", 1)} {
		if loadFor(t, ready).Vacant(t.Context()) == nil {
			t.Errorf("%s is taken, but was called vacant", ready)
		}
	}
}

func TestAwaitGivesUp(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	defer server.Close()
	load := loadFor(t, server.URL+"/?token=secret")
	if err := load.Await(t.Context(), nil, time.Millisecond); err == nil || !strings.Contains(err.Error(), "502") || strings.Contains(err.Error(), "secret") {
		t.Errorf("a server that is never ready gave %v", err)
	}
	ended := make(chan struct{})
	close(ended)
	if err := load.Await(t.Context(), ended, time.Minute); !errors.Is(err, ErrEnded) {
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
