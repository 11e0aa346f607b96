package main

import (
	"net/http"
	"time"

	"example.com/dumps/drive"
)

func commit(pending chan int) {
	for range pending {
		time.Sleep(25 * time.Millisecond)
	}
}

func main() {
	pending, lanes, permits := make(chan int), make(chan struct{}, 2), time.NewTicker(100*time.Millisecond)
	go commit(pending)
	mux := http.NewServeMux()
	mux.HandleFunc("/append", func(http.ResponseWriter, *http.Request) { pending <- 1 })
	mux.HandleFunc("/send", func(_ http.ResponseWriter, r *http.Request) {
		lanes <- struct{}{}
		defer func() { <-lanes }()
		select {
		case <-permits.C:
		case <-r.Context().Done():
		}
	})
	drive.Saturate(mux, 16, "/append", "/send")
}
