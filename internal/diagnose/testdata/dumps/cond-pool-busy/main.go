package main

import (
	"net/http"
	"sync"
	"time"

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

// queue has idle workers, one of whose ways out puts nothing back.
type queue struct {
	mu     sync.Mutex
	filled *sync.Cond
	jobs   []int
}

func (q *queue) pop() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.jobs) == 0 {
		q.filled.Wait()
	}
	job := q.jobs[0]
	q.jobs = q.jobs[1:]
	return job
}

func (q *queue) push(job int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.jobs = append(q.jobs, job)
	q.filled.Signal()
}

func (q *queue) work() {
	for {
		retries := q.pop()
		if retries == 0 {
			continue
		}
		q.push(retries - 1)
	}
}

func main() {
	p, q := &pool{idle: make([][]byte, 2)}, &queue{}
	p.freed, q.filled = sync.NewCond(&p.mu), sync.NewCond(&q.mu)
	for range 6 {
		go q.work()
		go func() {
			for {
				buffer := p.get()
				time.Sleep(5 * time.Millisecond)
				p.put(buffer)
				time.Sleep(time.Millisecond)
			}
		}()
	}
	drive.Serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { q.push(2) }), "/")
}
