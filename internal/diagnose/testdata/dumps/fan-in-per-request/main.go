package main

import (
	"net/http"
	"sync"
	"time"

	"example.com/dumps/drive"
)

type tally struct {
	mu sync.Mutex
	n  int
}

func (t *tally) add(locked bool) {
	if !locked {
		t.mu.Lock()
	}
	t.n++
	if !locked {
		t.mu.Unlock()
	}
}

func search(t *tally) {
	hits, done := make(chan int), make(chan struct{})
	defer close(done)
	var wg sync.WaitGroup
	for i := range 12 {
		wg.Add(1)
		go func() {
			defer wg.Done()
			select {
			case hits <- i:
			case <-done:
			}
		}()
	}
	go func() {
		wg.Wait()
		close(hits)
	}()
	for range hits {
		time.Sleep(15 * time.Millisecond)
		t.add(false)
	}
}

func main() {
	t := &tally{}
	drive.Serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { search(t) }), "/")
}
