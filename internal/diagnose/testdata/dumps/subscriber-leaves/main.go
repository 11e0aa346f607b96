package main

import (
	"net/http"
	"sync"
	"time"

	"example.com/dumps/drive"
)

type topic struct {
	mu      sync.Mutex
	readers map[*reader]bool
}

type reader struct {
	topic *topic
	inbox chan string
}

func (t *topic) publish(message string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for r := range t.readers {
		r.inbox <- message // root
	}
}

func (r *reader) leave() {
	r.topic.mu.Lock()
	defer r.topic.mu.Unlock()
	delete(r.topic.readers, r)
}

func (r *reader) read(count int) {
	defer r.leave()
	for range count {
		<-r.inbox
	}
	time.Sleep(200 * time.Millisecond)
}

func main() {
	t := &topic{readers: map[*reader]bool{}}
	for i := range 8 {
		r := &reader{t, make(chan string, 1)}
		t.readers[r] = true
		go r.read(5 + 1000*i)
	}
	drive.Serve(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.publish(r.URL.Path) }), "/")
}
