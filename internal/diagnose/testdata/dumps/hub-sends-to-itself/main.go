package main

import (
	"net/http"
	"time"

	"example.com/dumps/drive"
)

type client struct{ out chan string }

type hub struct {
	join, leave chan *client
	news        chan string
}

func (h *hub) run() {
	clients := map[*client]bool{}
	for {
		select {
		case c := <-h.join:
			clients[c] = true
		case c := <-h.leave:
			delete(clients, c)
		case item := <-h.news:
			for c := range clients {
				select {
				case c.out <- item:
				default:
					h.leave <- c // root
				}
			}
		}
	}
}

func main() {
	h := &hub{make(chan *client), make(chan *client), make(chan string)}
	go h.run()
	for delay := range 3 {
		c := &client{make(chan string, 1)}
		h.join <- c
		go func() {
			for range c.out {
				time.Sleep(time.Duration(delay) * 50 * time.Millisecond)
			}
		}()
	}
	drive.Serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { h.news <- "x" }), "/")
}
