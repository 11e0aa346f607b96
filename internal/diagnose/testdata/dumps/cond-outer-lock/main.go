package main

import (
	"net/http"
	"sync"

	"example.com/dumps/drive"
)

type buffer struct {
	mu    sync.Mutex
	ready *sync.Cond
	items []string
}

func (b *buffer) put(item string) {
	b.mu.Lock()
	b.items = append(b.items, item)
	b.mu.Unlock()
	b.ready.Signal()
}

func (b *buffer) take() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	for len(b.items) == 0 {
		b.ready.Wait() // root
	}
	item := b.items[0]
	b.items = b.items[1:]
	return item
}

type broker struct {
	mu     sync.Mutex
	topics map[string]*buffer
}

func (b *broker) withTopic(name string, do func(*buffer)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.topics[name] == nil {
		topic := &buffer{}
		topic.ready = sync.NewCond(&topic.mu)
		b.topics[name] = topic
	}
	do(b.topics[name])
}

func main() {
	b := &broker{topics: map[string]*buffer{}}
	mux := http.NewServeMux()
	mux.HandleFunc("/put", func(http.ResponseWriter, *http.Request) {
		b.withTopic("jobs", func(topic *buffer) { topic.put("x") })
	})
	mux.HandleFunc("/take", func(w http.ResponseWriter, _ *http.Request) {
		b.withTopic("jobs", func(topic *buffer) {
			w.Write([]byte(topic.take())) // root
		})
	})
	drive.Serve(mux, "/put", "/take", "/take")
}
