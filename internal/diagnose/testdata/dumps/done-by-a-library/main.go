package main

import (
	"net/http"
	"sync"
	"time"

	"example.com/dumps/drive"
)

func main() {
	drive.Serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		var due sync.WaitGroup
		due.Add(1)
		time.AfterFunc(200*time.Millisecond, due.Done)
		due.Wait()
	}), "/")
}
