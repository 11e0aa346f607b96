package main

import (
	"net/http"
	"sync"

	"example.com/dumps/drive"
)

type job struct {
	size  int
	batch *sync.WaitGroup
}

func work(jobs <-chan job) {
	for j := range jobs {
		if j.size == 0 {
			continue // root
		}
		j.batch.Done() // root
	}
}

func main() {
	jobs := make(chan job)
	for range 4 {
		go work(jobs)
	}
	drive.Serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		var batch sync.WaitGroup
		for size := range 3 {
			batch.Add(1)
			jobs <- job{size, &batch}
		}
		batch.Wait() // root
	}), "/")
}
