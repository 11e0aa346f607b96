// Accountsweep marks dormant accounts in the billing database.
package main

import (
	"bufio"
	"context"
	"crypto/pbkdf2"
	"crypto/sha256"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"log"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

type details struct {
	Addr           string
	Pool, IdlePool int
}

// serve stands in for the database: a password check, then statements.
func serve(c net.Conn) {
	defer c.Close()
	in := bufio.NewScanner(c)
	for first := true; in.Scan(); first = false {
		if first {
			if _, err := pbkdf2.Key(sha256.New, in.Text(), []byte("billing"), 4096, 32); err != nil {
				return
			}
		}
		fmt.Fprintln(c, len(in.Text())%3)
	}
}

type conn struct {
	net.Conn
	r *bufio.Reader
}

func (c *conn) Prepare(string) (driver.Stmt, error) { return nil, errors.ErrUnsupported }
func (c *conn) Begin() (driver.Tx, error)           { return nil, errors.ErrUnsupported }

func (c *conn) ExecContext(_ context.Context, q string, args []driver.NamedValue) (driver.Result, error) {
	if _, err := fmt.Fprintln(c, q, args); err != nil {
		return nil, err
	}
	var n int64
	_, err := fmt.Fscanln(c.r, &n)
	return driver.RowsAffected(n), err
}

type lineDriver struct{}

func (lineDriver) Open(addr string) (driver.Conn, error) {
	nc, err := net.Dial("tcp", addr)
	if err != nil {
		return nil, err
	}
	c := &conn{nc, bufio.NewReader(nc)}
	_, err = c.ExecContext(context.Background(), "LOGIN sweep", nil)
	return c, err
}

func open(d details) *sql.DB {
	db, err := sql.Open("line", d.Addr)
	if err != nil {
		log.Fatal(err)
	}
	db.SetMaxOpenConns(d.Pool)
	db.SetMaxIdleConns(d.IdlePool)
	return db
}

// reportProgress logs the running total until ctx ends.
func reportProgress(ctx context.Context, n *atomic.Int64) {
	tick := time.NewTicker(250 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			log.Printf("%d rows marked", n.Load())
		}
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	sql.Register("line", lineDriver{})
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	go func() {
		for {
			c, err := ln.Accept()
			if err != nil {
				return
			}
			go serve(c)
		}
	}()
	db := open(details{Addr: ln.Addr().String(), Pool: 20, IdlePool: 20})
	defer db.Close()
	var marked atomic.Int64
	go reportProgress(ctx, &marked)
	var wg sync.WaitGroup
	for shard := range 6 {
		wg.Go(func() {
			for i := range 550 {
				res, err := db.ExecContext(ctx, "UPDATE accounts SET dormant = true WHERE id = ?", shard*550+i)
				if err != nil {
					log.Fatal(err)
				}
				n, _ := res.RowsAffected()
				marked.Add(n)
			}
		})
	}
	wg.Wait()
	fmt.Println("marked", marked.Load())
}
