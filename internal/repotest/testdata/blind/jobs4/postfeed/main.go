// Postfeed renders a feed with each post's like count.
package main

import (
	"bufio"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"strings"
	"time"
)

var fixed = flag.Bool("fixed", false, "use the alternative code path")

type post struct {
	id    int64
	likes int64
}

type store struct{ db *sql.DB }

func (s store) likes(ctx context.Context, id int64) (n int64, err error) {
	err = s.db.QueryRowContext(ctx, "SELECT n FROM likes WHERE post = ?", id).Scan(&n)
	return n, err
}

func (s store) annotate(ctx context.Context, page []post) (err error) {
	if *fixed {
		return s.annotatePage(ctx, page)
	}
	for i := range page {
		if page[i].likes, err = s.likes(ctx, page[i].id); err != nil {
			return err
		}
	}
	return nil
}

func (s store) annotatePage(ctx context.Context, page []post) error {
	ids := make([]any, len(page))
	for i, p := range page {
		ids[i] = p.id
	}
	marks := strings.Repeat(",?", len(ids))[1:]
	rows, err := s.db.QueryContext(ctx, "SELECT n FROM likes WHERE post IN ("+marks+") ORDER BY post", ids...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for i := 0; rows.Next(); i++ {
		if err := rows.Scan(&page[i].likes); err != nil {
			return err
		}
	}
	return rows.Err()
}

func main() {
	flag.Parse()
	sql.Register("remote", remote{})
	db, err := sql.Open("remote", "")
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	page := make([]post, 600)
	for i := range page {
		page[i].id = int64(i)
	}
	if err := (store{db}).annotate(context.Background(), page); err != nil {
		log.Fatal(err)
	}
	var total int64
	for _, p := range page {
		total += p.likes
	}
	fmt.Println("likes", total)
}

// remote is a driver for a database in another zone.
type remote struct{}

func (remote) Open(string) (driver.Conn, error) {
	c, err := net.Dial("tcp", dbAddr)
	return &conn{c}, err
}

var dbAddr = listen()

func listen() string {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	go func() {
		c, err := ln.Accept()
		if err != nil {
			return
		}
		defer c.Close()
		for in := bufio.NewScanner(c); in.Scan(); {
			time.Sleep(2 * time.Millisecond)
			c.Write([]byte{0})
		}
	}()
	return ln.Addr().String()
}

type conn struct{ net.Conn }

func (*conn) Prepare(string) (driver.Stmt, error) { return nil, errors.ErrUnsupported }
func (*conn) Begin() (driver.Tx, error)           { return nil, errors.ErrUnsupported }

func (c *conn) QueryContext(_ context.Context, q string, args []driver.NamedValue) (driver.Rows, error) {
	if _, err := fmt.Fprintln(c, q); err != nil {
		return nil, err
	}
	_, err := c.Read(make([]byte, 1))
	return &result{args}, err
}

type result struct{ args []driver.NamedValue }

func (*result) Columns() []string { return []string{"n"} }
func (*result) Close() error      { return nil }

func (r *result) Next(dest []driver.Value) error {
	if len(r.args) == 0 {
		return io.EOF
	}
	dest[0], r.args = r.args[0].Value.(int64)%17, r.args[1:]
	return nil
}
