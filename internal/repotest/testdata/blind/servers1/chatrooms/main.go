// Chatrooms stores messages and passes them to the members of a room.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strconv"
	"sync/atomic"
	"time"

	"blind/servers1/load"
)

var fixed = flag.Bool("fixed", false, "run the repaired version")

const rooms, roomSize = 4000, 4

type member struct {
	inbox chan int
	seen  atomic.Int64
}

func (m *member) listen() {
	for seq := range m.inbox {
		m.seen.Store(int64(seq))
	}
}

type chat struct {
	client  *http.Client
	store   string
	members [rooms][roomSize]*member
	status  atomic.Pointer[status]
}

type status struct {
	Sessions int       `json:"sessions"`
	At       time.Time `json:"at"`
}

func (c *chat) room(r *http.Request) []*member {
	n, _ := strconv.ParseUint(r.PathValue("room"), 10, 32)
	return c.members[n%rooms][:]
}

func (c *chat) publish(w http.ResponseWriter, r *http.Request) {
	var seq int
	if err := getJSON(r.Context(), c.client, c.store+"/append?log="+r.PathValue("room"), &seq); err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	for _, m := range c.room(r) {
		select {
		case m.inbox <- seq:
		default:
		}
	}
	json.NewEncoder(w).Encode(seq)
}

func (c *chat) receipts(w http.ResponseWriter, r *http.Request) {
	var seen []int64
	for _, m := range c.room(r) {
		seen = append(seen, m.seen.Load())
	}
	json.NewEncoder(w).Encode(seen)
}

func (c *chat) healthz(w http.ResponseWriter, r *http.Request) {
	json.NewEncoder(w).Encode(c.status.Load())
}

func sessions(buf []byte) int {
	if *fixed {
		return runtime.NumGoroutine()
	}
	n := runtime.Stack(buf, true)
	return bytes.Count(buf[:n], []byte("\n\ngoroutine ")) + 1
}

func (c *chat) monitor() {
	buf := make([]byte, 16<<20)
	for now := range time.Tick(210 * time.Millisecond) {
		c.status.Store(&status{Sessions: sessions(buf), At: now})
	}
}

// storeStandIn plays the message store, which would be another process.
func storeStandIn() string {
	var seq atomic.Int64
	return load.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(4 * time.Millisecond)
		fmt.Fprint(w, seq.Add(1))
	}))
}

func main() {
	flag.Parse()
	c := &chat{client: load.Client(), store: storeStandIn()}
	for i := range c.members {
		for j := range c.members[i] {
			m := &member{inbox: make(chan int, 8)}
			c.members[i][j] = m
			go m.listen()
		}
	}
	go c.monitor()
	stats := load.NewStats("publish", "receipts", "healthz")
	mux := http.NewServeMux()
	mux.HandleFunc("POST /rooms/{room}/publish", c.publish)
	mux.HandleFunc("GET /rooms/{room}/receipts", c.receipts)
	mux.HandleFunc("GET /healthz", c.healthz)
	base, user := load.Serve(timing(stats, mux)), load.Client()
	load.Run(
		load.Stream{Rate: 260, Do: func(i int) error {
			return load.Send(user, "POST", fmt.Sprintf("%s/rooms/%d/publish", base, i))
		}},
		load.Stream{Rate: 100, Do: func(i int) error {
			return load.Send(user, "GET", fmt.Sprintf("%s/rooms/%d/receipts", base, i))
		}},
		load.Stream{Rate: 10, Do: func(int) error { return load.Send(user, "GET", base+"/healthz") }},
	)
	stats.Print()
}

func timing(stats *load.Stats, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer stats.Since(r.URL.Path, time.Now())
		next.ServeHTTP(w, r)
	})
}

func getJSON(ctx context.Context, c *http.Client, url string, out any) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	resp, err := c.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return err
	}
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", url, resp.Status)
	}
	return json.Unmarshal(body, out)
}
