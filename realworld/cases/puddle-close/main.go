// Closes pools while a health check is still adding a connection to them.
package main

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/jackc/puddle"
	"github.com/schedscope/schedscope/realworld/load"
)

func connect(context.Context) (any, error) {
	time.Sleep(5 * time.Millisecond)
	return "connection", nil
}

func main() {
	ctx := context.Background()
	load.Run(4, func(_, _ int) error {
		pool := puddle.NewPool(connect, func(any) {}, 4)
		conn, err := pool.Acquire(ctx)
		if err != nil {
			return err
		}
		var healthCheck sync.WaitGroup
		healthCheck.Go(func() { _ = pool.CreateResource(ctx) })
		time.Sleep(time.Millisecond) // a query
		conn.Release()
		pool.Close()
		healthCheck.Wait()

		if _, err := pool.Acquire(ctx); !errors.Is(err, puddle.ErrClosedPool) {
			return errors.New("a closed pool did not refuse")
		}
		return nil
	})
}
