package main

import (
	"fmt"
	"net/http"
	"time"

	"example.com/dumps/continue-with-lock/shard"
	"example.com/dumps/drive"
)

func expire(shards []*shard.Shard) {
	for _, s := range shards {
		s.Mu.Lock() // root
		if len(s.Items) == 0 {
			continue // root
		}
		clear(s.Items)
		s.Mu.Unlock()
	}
}

func main() {
	shards := []*shard.Shard{{Items: map[string]int{"a": 1}}, {}}
	go func() {
		for range time.Tick(100 * time.Millisecond) {
			expire(shards)
		}
	}()
	drive.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, shards[len(r.URL.Path)%2].Get("a"))
	}), "/", "/a")
}
