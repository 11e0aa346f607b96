// Documents serves shared files and keeps a record of who touched them.
package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net/http"
	"sync"
	"time"

	"blind/servers2/load"
)

var fixed = flag.Bool("fixed", false, "use the alternative implementation")

type event struct {
	Action   string    `json:"action"`
	Document string    `json:"document"`
	At       time.Time `json:"at"`
}

type auditLog struct {
	client    *http.Client
	collector string
	events    chan event
}

func (a *auditLog) record(action, document string) {
	a.events <- event{Action: action, Document: document, At: time.Now()}
}

func (a *auditLog) run() {
	for e := range a.events {
		batch := []event{e}
		for *fixed && len(a.events) > 0 {
			batch = append(batch, <-a.events)
		}
		if err := a.send(batch); err != nil {
			log.Print("audit: ", err)
		}
	}
}

func (a *auditLog) send(batch []event) error {
	body, err := json.Marshal(batch)
	if err != nil {
		return err
	}
	resp, err := a.client.Post(a.collector+"/ingest", "application/json", bytes.NewReader(body))
	if err != nil {
		return err
	}
	return resp.Body.Close()
}

type library struct {
	audit  *auditLog
	shared sync.Map
}

func (l *library) view(w http.ResponseWriter, r *http.Request) {
	id := r.PathValue("id")
	l.audit.record("view", id)
	fmt.Fprintf(w, "Contents of document %s\n", id)
}

func (l *library) share(w http.ResponseWriter, r *http.Request) {
	id := r.PathValue("id")
	l.shared.Store(id, true)
	l.audit.record("share", id)
	w.WriteHeader(http.StatusNoContent)
}

func (l *library) access(w http.ResponseWriter, r *http.Request) {
	_, shared := l.shared.Load(r.PathValue("id"))
	json.NewEncoder(w).Encode(map[string]bool{"shared": shared})
}

func main() {
	flag.Parse()
	audit := &auditLog{
		client:    load.NewClient(),
		collector: load.Backend("POST /ingest", 2*time.Millisecond, ""),
		events:    make(chan event, 32),
	}
	go audit.run()
	l := &library{audit: audit}

	mux := http.NewServeMux()
	mux.HandleFunc("GET /view/{id}", l.view)
	mux.HandleFunc("POST /share/{id}", l.share)
	mux.HandleFunc("GET /access/{id}", l.access)

	var rec load.Recorder
	base := load.Serve(rec.Middleware(mux))
	load.Run(
		load.Stream{Every: 7 * time.Millisecond, Call: load.Request("GET", base+"/view/{n}")},
		load.Stream{Every: 550 * time.Millisecond, Burst: 50, Call: load.Request("POST", base+"/share/{n}")},
		load.Stream{Every: 20 * time.Millisecond, Call: load.Request("GET", base+"/access/{n}")},
	)
	rec.Print()
}
