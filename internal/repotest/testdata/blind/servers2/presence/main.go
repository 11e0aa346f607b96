// Presence keeps a session for each signed-in user and reports who is around.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strconv"
	"sync/atomic"
	"time"

	"blind/servers2/load"
)

var fixed = flag.Bool("fixed", false, "use the alternative implementation")

const users = 15000

type session struct {
	inbox  chan string
	unread atomic.Int64
}

type hub struct {
	client   *http.Client
	contacts string
	sessions map[string]*session
	running  atomic.Int64
	scratch  []byte
	gauge    atomic.Int64
}

func (h *hub) deliver(s *session) {
	h.running.Add(1)
	defer h.running.Add(-1)
	for range s.inbox {
		s.unread.Add(1)
	}
}

func (h *hub) roster(w http.ResponseWriter, r *http.Request) {
	resp, err := h.client.Get(h.contacts + "/contacts/" + r.PathValue("user"))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer resp.Body.Close()
	io.Copy(w, resp.Body)
}

func (h *hub) nudge(w http.ResponseWriter, r *http.Request) {
	s, ok := h.sessions[r.PathValue("user")]
	if !ok {
		http.NotFound(w, r)
		return
	}
	s.inbox <- "nudge"
	w.WriteHeader(http.StatusAccepted)
}

func (h *hub) metrics(w http.ResponseWriter, _ *http.Request) {
	fmt.Fprintf(w, "sessions_live %d\n", h.gauge.Load())
}

func (h *hub) liveSessions() int64 {
	if *fixed {
		return h.running.Load()
	}
	n := runtime.Stack(h.scratch, true)
	return int64(bytes.Count(h.scratch[:n], []byte("(*hub).deliver(")))
}

func (h *hub) updateGauges() {
	for range time.Tick(200 * time.Millisecond) {
		h.gauge.Store(h.liveSessions())
	}
}

func main() {
	flag.Parse()
	h := &hub{client: load.NewClient(), sessions: make(map[string]*session), scratch: make([]byte, 16<<20)}
	h.contacts = load.Backend("GET /contacts/{user}", 3*time.Millisecond, `["ada","grace"]`)
	for i := range users {
		s := &session{inbox: make(chan string, 4)}
		h.sessions[strconv.Itoa(i)] = s
		go h.deliver(s)
	}
	go h.updateGauges()

	mux := http.NewServeMux()
	mux.HandleFunc("GET /roster/{user}", h.roster)
	mux.HandleFunc("POST /nudge/{user}", h.nudge)
	mux.HandleFunc("GET /metrics", h.metrics)

	var rec load.Recorder
	base := load.Serve(rec.Middleware(mux))
	load.Run(
		load.Stream{Every: 3 * time.Millisecond, Call: load.Request("GET", base+"/roster/{n}")},
		load.Stream{Every: 20 * time.Millisecond, Call: load.Request("POST", base+"/nudge/{n}")},
		load.Stream{Every: 100 * time.Millisecond, Call: load.Request("GET", base+"/metrics")},
	)
	rec.Print()
}
