package main

import (
	"net/http"
	"time"

	"example.com/dumps/drive"
	"example.com/library"
)

func main() {
	outer, inner := library.NewPool(4), library.NewPool(1)
	go func() {
		for {
			outer.Submit(func() { inner.Submit(func() { time.Sleep(20 * time.Millisecond) }) })
		}
	}()
	drive.Serve(http.NotFoundHandler(), "/")
}
