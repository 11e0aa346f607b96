package main

import (
	"fmt"
	"net/http"
	"sync"
	"time"

	"example.com/dumps/drive"
)

type hub struct {
	mu      sync.RWMutex
	clients map[chan string]bool
}

func (h *hub) subscribe() (chan string, func()) {
	events := make(chan string, 4)
	h.mu.Lock()
	h.clients[events] = true
	h.mu.Unlock()
	return events, func() {
		h.mu.Lock()
		delete(h.clients, events)
		h.mu.Unlock()
	}
}

func (h *hub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	events, leave := h.subscribe()
	defer leave()
	go func() {
		<-r.Context().Done()
		fmt.Println("left")
	}()
	for {
		select {
		case event := <-events:
			fmt.Fprintln(w, event)
			w.(http.Flusher).Flush()
		case <-r.Context().Done():
			return
		}
	}
}

func main() {
	h := &hub{clients: map[chan string]bool{}}
	go drive.Serve(h, "/")
	for range time.Tick(400 * time.Millisecond) {
		h.mu.RLock()
		for events := range h.clients {
			events <- "tick"
		}
		h.mu.RUnlock()
	}
}
