package main

import (
	"fmt"
	"net/http"
	"sync"
	"time"

	"example.com/dumps/drive"
)

// guard is a lock that a program with one goroutine can turn off.
type guard struct {
	inner sync.Mutex
	off   bool
}

func (g *guard) Lock() {
	if !g.off {
		g.inner.Lock()
	}
}

func (g *guard) Unlock() {
	if !g.off {
		g.inner.Unlock()
	}
}

type journal struct {
	mu    guard
	lines []string
}

func (j *journal) add(entry fmt.Stringer) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.lines = append(j.lines, entry.String()) // root
}

type sampler struct{ mu guard }

// run keeps another lock of the same type busy.
func (s *sampler) run() {
	for {
		s.mu.Lock()
		time.Sleep(10 * time.Millisecond)
		s.mu.Unlock()
	}
}

var events journal

type path string

func (p path) String() string {
	if p == "/odd" {
		events.add(path("an odd path"))
	}
	return string(p)
}

func main() {
	go new(sampler).run()
	drive.Serve(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		events.add(path(r.URL.Path))
	}), "/a", "/b", "/odd")
}
