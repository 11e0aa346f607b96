package main

import (
	"net/http"
	"sync"

	"example.com/dumps/drive"
)

type pool struct {
	mu    sync.Mutex
	freed *sync.Cond
	idle  [][]byte
}

func (p *pool) get() []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.idle) == 0 {
		p.freed.Wait()
	}
	buffer := p.idle[0]
	p.idle = p.idle[1:]
	return buffer
}

func (p *pool) put(buffer []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, buffer)
	p.freed.Signal()
}

func main() {
	p := &pool{idle: make([][]byte, 4)}
	p.freed = sync.NewCond(&p.mu)
	drive.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		buffer := p.get()
		if r.URL.Path == "/missing" {
			http.NotFound(w, r)
			return // root
		}
		w.Write(append(buffer, r.URL.Path...))
		p.put(buffer)
	}), "/a", "/missing")
}
