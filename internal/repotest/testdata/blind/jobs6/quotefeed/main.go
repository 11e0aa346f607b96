// Quotefeed publishes a price to websocket subscribers fifty times a second.
package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"
	"golang.org/x/sync/errgroup"
)

type quote struct {
	Seq   int `json:"seq"`
	Cents int `json:"cents"`
}

func feed(w http.ResponseWriter, r *http.Request) {
	var up websocket.Upgrader
	conn, err := up.Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer conn.Close()
	tick := time.NewTicker(time.Second / 50)
	defer tick.Stop()
	for seq := range 70 {
		<-tick.C
		if err := conn.WriteJSON(quote{seq, 10_000 + seq*17%40}); err != nil {
			return
		}
	}
	bye := websocket.FormatCloseMessage(websocket.CloseNormalClosure, "")
	if err := conn.WriteMessage(websocket.CloseMessage, bye); err != nil {
		log.Print(err)
	}
}

func subscribe(ctx context.Context, url string, fn func(quote)) error {
	conn, _, err := websocket.DefaultDialer.DialContext(ctx, url, nil)
	if err != nil {
		return err
	}
	defer conn.Close()
	for {
		var q quote
		err := conn.ReadJSON(&q)
		if websocket.IsCloseError(err, websocket.CloseNormalClosure) {
			return nil
		}
		if err != nil {
			return err
		}
		fn(q)
	}
}

// reportProgress logs the running total until ctx ends.
func reportProgress(ctx context.Context, n *atomic.Int64) {
	tick := time.NewTicker(250 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			log.Printf("%d quotes received", n.Load())
		}
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	srv := httptest.NewServer(http.HandlerFunc(feed))
	defer srv.Close()
	var received atomic.Int64
	go reportProgress(ctx, &received)
	var sum atomic.Int64
	var g errgroup.Group
	for range 8 {
		g.Go(func() error {
			return subscribe(ctx, "ws"+strings.TrimPrefix(srv.URL, "http"), func(q quote) {
				sum.Add(int64(q.Cents))
				received.Add(1)
			})
		})
	}
	if err := g.Wait(); err != nil {
		log.Fatal(err)
	}
	fmt.Println("quotes", received.Load(), "sum", sum.Load())
}
