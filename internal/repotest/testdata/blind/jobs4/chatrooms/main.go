// Chatrooms relays messages to the members of a set of rooms.
package main

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

type topic[T any] struct {
	mu      sync.RWMutex
	members []chan T
}

func (t *topic[T]) join() <-chan T {
	ch := make(chan T, 16)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.members = append(t.members, ch)
	return ch
}

func (t *topic[T]) publish(v T) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	for _, ch := range t.members {
		ch <- v
	}
}

func (t *topic[T]) close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, ch := range t.members {
		close(ch)
	}
	t.members = nil
}

func member(ctx context.Context, inbox <-chan string, seen *atomic.Int64) {
	keepalive := time.NewTicker(30 * time.Second)
	defer keepalive.Stop()
	for {
		select {
		case msg, ok := <-inbox:
			if !ok {
				return
			}
			seen.Add(int64(len(msg)))
		case <-keepalive.C:
			seen.Add(1)
		case <-ctx.Done():
			return
		}
	}
}

func main() {
	ctx := context.Background()
	rooms := make([]topic[string], 150)
	var seen atomic.Int64
	var wg sync.WaitGroup
	for i := range 900 {
		inbox := rooms[i%len(rooms)].join()
		wg.Go(func() { member(ctx, inbox, &seen) })
	}

	// Users write fifty messages a second between them.
	typing := time.NewTicker(20 * time.Millisecond)
	defer typing.Stop()
	for i := range 90 {
		<-typing.C
		rooms[i*i%len(rooms)].publish(fmt.Sprint("message ", i))
	}
	for i := range rooms {
		rooms[i].close()
	}
	wg.Wait()
	fmt.Println("bytes seen", seen.Load())
}
