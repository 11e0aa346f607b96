// Copies rows into a table as they arrive from a slower source.
package main

import (
	"bytes"
	"context"
	"io"
	"time"

	"github.com/jackc/pgconn"
	"github.com/schedscope/schedscope/realworld/fakepg"
	"github.com/schedscope/schedscope/realworld/load"
)

func main() {
	url, err := fakepg.Start()
	load.Must(err)
	ctx := context.Background()
	conn, err := pgconn.Connect(ctx, url)
	load.Must(err)

	rows := bytes.Repeat([]byte("1042\tshipped\t19.90\n"), 500)
	arrivals := time.Tick(10 * time.Millisecond)
	load.Run(1, func(_, _ int) error {
		r, w := io.Pipe()
		go func() {
			for range 20 {
				<-arrivals
				_, _ = w.Write(rows)
			}
			_ = w.Close()
		}()
		_, err := conn.CopyFrom(ctx, r, "COPY orders FROM STDIN")
		return err
	})
}
