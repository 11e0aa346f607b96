package main

import (
	"net/http"
	"time"

	"example.com/dumps/drive"
)

type pool struct{ tasks chan func() }

func newPool(workers int) *pool {
	p := &pool{make(chan func(), 100)}
	for range workers {
		go func() {
			for task := range p.tasks {
				task()
			}
		}()
	}
	return p
}

func (p *pool) do(task func()) {
	done := make(chan struct{})
	p.tasks <- func() {
		defer close(done)
		task()
	}
	<-done // root
}

func main() {
	p := newPool(2)
	drive.Serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		p.do(func() {
			time.Sleep(80 * time.Millisecond)
			p.do(func() {}) // root
		})
	}), "/")
}
