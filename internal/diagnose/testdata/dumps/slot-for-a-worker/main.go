package main

import (
	"context"
	"net/http"

	"example.com/dumps/drive"
	"golang.org/x/sync/semaphore"
)

type runner struct {
	free *semaphore.Weighted
	jobs chan string
}

func (r *runner) submit(ctx context.Context, job string) error {
	if err := r.free.Acquire(ctx, 1); err != nil {
		return err
	}
	if job == "/bad" {
		return http.ErrNotSupported // root
	}
	r.jobs <- job
	return nil
}

func (r *runner) work() {
	for range r.jobs {
		r.finish()
	}
}

func (r *runner) finish() { r.free.Release(1) }

func main() {
	r := &runner{semaphore.NewWeighted(2), make(chan string, 2)}
	for range 2 {
		go r.work()
	}
	drive.Serve(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		r.submit(request.Context(), request.URL.Path)
	}), "/good", "/bad")
}
