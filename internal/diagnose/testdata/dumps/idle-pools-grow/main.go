package main

import (
	"net/http"
	"sync/atomic"
	"time"

	"example.com/dumps/drive"
)

var workers atomic.Int32

func work(jobs chan int) {
	for range jobs {
	}
}

func main() {
	jobs, wake := make(chan int), make(chan int)
	// All of a fixed pool but one are idle in the first dump, and all in the second.
	for i := range 30 {
		go func() {
			if i == 0 {
				time.Sleep(1800 * time.Millisecond)
			}
			for range wake {
			}
		}()
	}
	drive.Serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		if workers.Add(1) <= 100 {
			go work(jobs)
		}
		jobs <- 1
		wake <- 1
		go func() {
			time.Sleep(time.Minute) // a reminder
		}()
	}), "/")
}
