package main

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"example.com/dumps/drive"
)

type lookup struct {
	key   string
	reply chan int
}

type index struct{ lookups chan lookup }

func (x *index) run(ctx context.Context) {
	for {
		select {
		case l := <-x.lookups:
			time.Sleep(time.Duration(len(l.key)) * 5 * time.Millisecond)
			l.reply <- len(l.key) // root
		case <-ctx.Done():
			return
		}
	}
}

func (x *index) find(key string) (int, bool) {
	l := lookup{key, make(chan int)}
	x.lookups <- l
	select {
	case n := <-l.reply:
		return n, true
	case <-time.After(50 * time.Millisecond):
		return 0, false
	}
}

func main() {
	x := &index{make(chan lookup)}
	go x.run(context.Background())
	drive.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n, _ := x.find(r.URL.Path)
		fmt.Fprint(w, n)
	}), "/a", "/b", "/a-very-long-key-indeed")
}
