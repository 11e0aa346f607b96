package main

import (
	"fmt"
	"net/http"
	"time"

	"example.com/dumps/drive"
)

type replica struct{ delay time.Duration }

func (r replica) ask(key string, answers chan<- string) {
	time.Sleep(r.delay)
	answers <- key // root
}

func fastest(replicas []replica, key string) string {
	answers := make(chan string)
	for _, r := range replicas {
		go r.ask(key, answers)
	}
	return <-answers
}

func main() {
	replicas := []replica{{40 * time.Millisecond}, {50 * time.Millisecond}, {60 * time.Millisecond}}
	drive.Serve(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, fastest(replicas, "k")) }), "/")
}
