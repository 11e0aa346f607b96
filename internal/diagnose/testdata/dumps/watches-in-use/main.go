package main

import (
	"net/http"

	"example.com/dumps/drive"
	"example.com/library"
)

func main() {
	for range 30 {
		library.Follow("settings").Changes()
	}
	drive.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		watch := library.Follow(r.URL.Path)
		defer watch.Close()
		select {
		case <-watch.Changes():
		case <-r.Context().Done():
		}
	}), "/")
}
