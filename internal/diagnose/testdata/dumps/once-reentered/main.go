package main

import (
	"net/http"
	"sync"

	"example.com/dumps/drive"
)

var (
	once   sync.Once
	levels map[string]int
)

func config() map[string]int {
	once.Do(func() { // root
		trace("loading") // root
		levels = map[string]int{}
	})
	return levels
}

func trace(message string) {
	if config()["trace"] > 0 { // root
		println(message)
	}
}

func main() {
	drive.Serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { config() }), "/")
}
