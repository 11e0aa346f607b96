package main

import (
	"net/http"
	"sync"
	"time"

	"example.com/dumps/drive"
	"example.com/library"
)

func main() {
	pool := library.NewPool(2)
	drive.Serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		var parts sync.WaitGroup
		parts.Add(1)
		pool.Submit(func() {
			time.Sleep(100 * time.Millisecond)
			pool.Submit(parts.Done) // root
		})
		parts.Wait()
	}), "/")
}
