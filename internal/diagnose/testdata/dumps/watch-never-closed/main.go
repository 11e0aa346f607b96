package main

import (
	"net/http"
	"time"

	"example.com/dumps/drive"
	"example.com/library"
)

func changes(key string) <-chan string {
	watch := library.Follow(key)
	return watch.Changes() // root
}

func main() {
	drive.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-changes(r.URL.Path):
		case <-time.After(10 * time.Millisecond):
		}
	}), "/")
}
