// Stocklookup answers stock queries from an inventory database.
package main

import (
	"bufio"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

type connector string

func (a connector) Driver() driver.Driver { return nil }

func (a connector) Connect(ctx context.Context) (driver.Conn, error) {
	c, err := new(net.Dialer).DialContext(ctx, "tcp", string(a))
	if err != nil {
		return nil, err
	}
	return &conn{c, bufio.NewReader(c)}, nil
}

type conn struct {
	net.Conn
	r *bufio.Reader
}

func (*conn) Prepare(string) (driver.Stmt, error) { return nil, errors.ErrUnsupported }
func (*conn) Begin() (driver.Tx, error)           { return nil, errors.ErrUnsupported }

func (c *conn) QueryContext(_ context.Context, q string, args []driver.NamedValue) (driver.Rows, error) {
	if _, err := fmt.Fprintln(c, q, args[0].Value); err != nil {
		return nil, err
	}
	var r row
	_, err := fmt.Fscanln(c.r, &r.value)
	return &r, err
}

type row struct {
	value int64
	read  bool
}

func (*row) Columns() []string { return []string{"on_hand"} }
func (*row) Close() error      { return nil }

func (r *row) Next(dest []driver.Value) error {
	if r.read {
		return io.EOF
	}
	dest[0], r.read = r.value, true
	return nil
}

// database is a stand-in for the database server, in this process on 127.0.0.1.
func database(ln net.Listener) {
	for {
		c, err := ln.Accept()
		if err != nil {
			return
		}
		go func() {
			defer c.Close()
			for sc := bufio.NewScanner(c); sc.Scan(); {
				time.Sleep(6 * time.Millisecond)
				fmt.Fprintln(c, len(sc.Text())%17)
			}
		}()
	}
}

func main() {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	defer ln.Close()
	go database(ln)
	db := sql.OpenDB(connector(ln.Addr().String()))
	defer db.Close()
	db.SetMaxOpenConns(10)
	db.SetMaxIdleConns(10)

	// Shoppers arrive in threes, every 8 ms.
	arrivals := time.NewTicker(8 * time.Millisecond)
	defer arrivals.Stop()
	var units atomic.Int64
	var wg sync.WaitGroup
	start := time.Now()
	for sku := range 540 {
		if sku%3 == 0 {
			<-arrivals.C
		}
		wg.Go(func() {
			var n int64
			if err := db.QueryRow("SELECT on_hand FROM stock WHERE sku = ?", sku).Scan(&n); err != nil {
				log.Fatal(err)
			}
			units.Add(n)
		})
	}
	wg.Wait()
	fmt.Printf("units=%d waits=%d elapsed=%v\n", units.Load(), db.Stats().WaitCount, time.Since(start))
}
