// Scoreboard streams match scores to a lobby over a websocket.
package main

import (
	"context"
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

var fixed = flag.Bool("fixed", false, "use the revised code path")

type score struct{ Match, Round, Points int }

func subscribe(ctx context.Context, match int) <-chan score {
	out := make(chan score)
	go func() {
		defer close(out)
		for round := 1; round <= 12; round++ {
			s := score{match, round, (match*7 + round*3) % 20}
			if *fixed {
				select {
				case out <- s:
				case <-ctx.Done():
					return
				}
			} else {
				out <- s
			}
		}
	}()
	return out
}

type preview struct{ Match, Rounds int }

func answer(ctx context.Context, ws *websocket.Conn, p preview) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var scores []score
	for s := range subscribe(ctx, p.Match) {
		if scores = append(scores, s); len(scores) == p.Rounds {
			break
		}
	}
	return ws.WriteJSON(scores)
}

func serve(w http.ResponseWriter, r *http.Request) {
	ws, err := (&websocket.Upgrader{}).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer ws.Close()
	for {
		var p preview
		if ws.ReadJSON(&p) != nil || answer(r.Context(), ws, p) != nil {
			return
		}
	}
}

func main() {
	flag.Parse()
	srv := httptest.NewServer(http.HandlerFunc(serve))
	defer srv.Close()

	// The lobby is a stand-in for a remote client, in this process on 127.0.0.1.
	ws, _, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(srv.URL, "http"), nil)
	if err != nil {
		log.Fatal(err)
	}
	defer ws.Close()
	views := time.NewTicker(2 * time.Millisecond)
	defer views.Stop()
	points := 0
	for match := range 700 {
		<-views.C
		if err := ws.WriteJSON(preview{match, 3 + match%4*3}); err != nil {
			log.Fatal(err)
		}
		var scores []score
		if err := ws.ReadJSON(&scores); err != nil {
			log.Fatal(err)
		}
		for _, s := range scores {
			points += s.Points
		}
	}
	fmt.Printf("points=%d goroutines=%d\n", points, runtime.NumGoroutine())
}
