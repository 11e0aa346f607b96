package main

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	_ "example.com/dumps/drive"
)

type crawler struct {
	group *errgroup.Group
}

func (c *crawler) visit(ctx context.Context, depth int) error {
	time.Sleep(5 * time.Millisecond)
	for range min(depth, 3) {
		c.group.Go(func() error { // root
			return c.visit(ctx, depth-1)
		})
	}
	return ctx.Err()
}

func main() {
	group, ctx := errgroup.WithContext(context.Background())
	group.SetLimit(4)
	c := &crawler{group}
	group.Go(func() error { return c.visit(ctx, 6) })
	group.Wait()
}
