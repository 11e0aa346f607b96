package main

import (
	"sync"
	"time"

	_ "example.com/dumps/drive"
)

type flusher struct {
	mu      sync.Mutex
	pending int
	quit    chan struct{}
	running sync.WaitGroup
}

func (f *flusher) loop() {
	defer f.running.Done()
	for {
		select {
		case <-time.After(10 * time.Millisecond):
		case <-f.quit:
			f.flush()
			return
		}
	}
}

func (f *flusher) flush() {
	f.mu.Lock()
	f.pending = 0
	f.mu.Unlock()
}

func (f *flusher) stop() {
	f.mu.Lock()
	defer f.mu.Unlock()
	close(f.quit)
	f.running.Wait() // root
}

func main() {
	var all []*flusher
	for range 5 {
		f := &flusher{quit: make(chan struct{})}
		f.running.Add(1)
		go f.loop()
		all = append(all, f)
	}
	for _, f := range all {
		f.stop()
	}
}
