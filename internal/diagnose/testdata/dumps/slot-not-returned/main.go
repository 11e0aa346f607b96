package main

import (
	"context"
	"errors"
	"net/http"
	"time"

	"example.com/dumps/drive"
)

type limiter struct{ slots chan struct{} }

func (l *limiter) enter(ctx context.Context) error {
	select {
	case l.slots <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (l *limiter) leave() { <-l.slots }

func decode(name string) error {
	time.Sleep(5 * time.Millisecond)
	if name == "" {
		return errors.New("no image")
	}
	return nil
}

func main() {
	l := &limiter{make(chan struct{}, 3)}
	drive.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := l.enter(r.Context()); err != nil {
			return
		}
		if err := decode(r.FormValue("image")); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return // root
		}
		l.leave()
	}), "/?image=a", "/")
}
