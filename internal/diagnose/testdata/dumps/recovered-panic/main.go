package main

import (
	"fmt"
	"net/http"
	"sync"

	"example.com/dumps/drive"
)

var (
	mu       sync.Mutex
	settings = map[string]any{"/limit": 3, "/name": "shop"}
	reads    int
)

func limit(key string) int {
	mu.Lock()                    // root
	value := settings[key].(int) // root
	mu.Unlock()
	return value
}

func count() {
	mu.Lock()
	reads++
	mu.Unlock()
}

func main() {
	drive.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		count()
		fmt.Fprint(w, limit(r.URL.Path))
	}), "/limit", "/name")
}
