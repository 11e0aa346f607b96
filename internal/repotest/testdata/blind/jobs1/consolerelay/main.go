// consolerelay forwards browser console sessions to a backend over websockets.
package main

import (
	"flag"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"time"

	"github.com/gorilla/websocket"
)

var (
	fixed    = flag.Bool("fixed", false, "use the revised code")
	upgrader websocket.Upgrader
	dialer   = websocket.Dialer{HandshakeTimeout: 5 * time.Second}
)

func forward(dst, src *websocket.Conn) error {
	for {
		kind, msg, err := src.ReadMessage()
		if err != nil {
			return err
		}
		if err := dst.WriteMessage(kind, msg); err != nil {
			return err
		}
	}
}

type relay struct{ backend string }

func (rl relay) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	back, _, err := dialer.Dial(rl.backend, nil)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer back.Close()
	front, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer front.Close()

	errc := make(chan error)
	if *fixed {
		errc = make(chan error, 2)
	}
	go func() { errc <- forward(back, front) }()
	go func() { errc <- forward(front, back) }()
	<-errc
}

func wsURL(s *httptest.Server) string { return "ws" + strings.TrimPrefix(s.URL, "http") }

// visit plays one visitor, who runs a command and leaves.
func visit(url string) error {
	c, _, err := dialer.Dial(url, nil)
	if err != nil {
		return err
	}
	defer c.Close()
	if err := c.WriteMessage(websocket.TextMessage, []byte("uptime")); err != nil {
		return err
	}
	_, _, err = c.ReadMessage()
	return err
}

func main() {
	flag.Parse()
	// An in-process stand-in for the remote console backend, on 127.0.0.1.
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if c, err := upgrader.Upgrade(w, r, nil); err == nil {
			defer c.Close()
			forward(c, c)
		}
	}))
	defer backend.Close()
	front := httptest.NewServer(relay{wsURL(backend)})
	defer front.Close()

	const visitors = 240
	arrivals := time.NewTicker(6 * time.Millisecond)
	defer arrivals.Stop()
	for range visitors {
		if err := visit(wsURL(front)); err != nil {
			log.Fatal(err)
		}
		<-arrivals.C
	}
	fmt.Printf("sessions=%d goroutines=%d\n", visitors, runtime.NumGoroutine())
}
