package main

import (
	"context"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"

	"example.com/dumps/drive"
)

type renderer struct{ slots *semaphore.Weighted }

func (r *renderer) acquire(ctx context.Context) (release func(), err error) {
	if err := r.slots.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	return func() { r.slots.Release(1) }, nil
}

func (r *renderer) thumbnail(ctx context.Context) error {
	release, err := r.acquire(ctx) // root
	if err != nil {
		return err
	}
	release()
	return nil
}

func (r *renderer) page(ctx context.Context) error {
	release, err := r.acquire(ctx)
	if err != nil {
		return err
	}
	defer release()
	time.Sleep(150 * time.Millisecond)
	return r.thumbnail(ctx) // root
}

func main() {
	r := &renderer{semaphore.NewWeighted(3)}
	drive.Serve(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) { r.page(request.Context()) }), "/")
}
