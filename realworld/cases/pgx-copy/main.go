// Copies rows into a table over a connection that hides its socket, as a tunnel's does.
package main

import (
	"bytes"
	"context"
	"net"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/schedscope/schedscope/realworld/fakepg"
	"github.com/schedscope/schedscope/realworld/load"
)

type tunnel struct{ net.Conn }

func main() {
	url, err := fakepg.Start()
	load.Must(err)
	config, err := pgconn.ParseConfig(url)
	load.Must(err)
	dial := config.DialFunc
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		return tunnel{conn}, err
	}
	ctx := context.Background()
	conn, err := pgconn.ConnectConfig(ctx, config)
	load.Must(err)

	rows := bytes.Repeat([]byte("1042\tshipped\t19.90\n"), 15_000)
	load.Run(1, func(_, _ int) error {
		_, err := conn.CopyFrom(ctx, bytes.NewReader(rows), "COPY orders FROM STDIN")
		return err
	})
}
