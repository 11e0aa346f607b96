// Volumecontroller brings each volume to its requested size.
package main

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

type Queue[T any] struct {
	mu     sync.Mutex
	ready  *sync.Cond
	items  []T
	closed bool
}

func NewQueue[T any]() *Queue[T] {
	q := &Queue[T]{}
	q.ready = sync.NewCond(&q.mu)
	return q
}

func (q *Queue[T]) Add(v T) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.items = append(q.items, v)
	q.ready.Signal()
}

func (q *Queue[T]) Get() (v T, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.items) == 0 {
		if q.closed {
			return v, false
		}
		q.ready.Wait()
	}
	v, q.items = q.items[0], q.items[1:]
	return v, true
}

func (q *Queue[T]) ShutDown() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.ready.Broadcast()
}

type Volume struct{ Have, Want int }

type Controller struct {
	queue *Queue[Volume]
	grown atomic.Int64
}

func (c *Controller) Run(workers int) {
	var wg sync.WaitGroup
	for range workers {
		wg.Go(c.work)
	}
	wg.Wait()
}

func (c *Controller) work() {
	for v, ok := c.queue.Get(); ok; v, ok = c.queue.Get() {
		storageAPI(4 * time.Millisecond) // describe
		if v.Have < v.Want {
			storageAPI(9 * time.Millisecond) // resize
			c.grown.Add(int64(v.Want - v.Have))
		}
	}
}

// storageAPI stands in for a call to the cloud provider.
func storageAPI(latency time.Duration) { time.Sleep(latency) }

func main() {
	c := &Controller{queue: NewQueue[Volume]()}
	go func() {
		defer c.queue.ShutDown()
		for i := range 300 {
			c.queue.Add(Volume{Have: 20, Want: 10 + i*7%30})
		}
	}()
	c.Run(2)
	fmt.Println("GiB added:", c.grown.Load())
}
