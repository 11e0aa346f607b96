// credlease issues short-lived database accounts to a fleet of starting services.
package main

import (
	"bufio"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"time"

	"golang.org/x/sync/errgroup"
)

var fixed = flag.Bool("fixed", false, "use the revised code")

// startDatabase is an in-process stand-in for the remote database, on 127.0.0.1.
func startDatabase() string {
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
			go func() {
				defer c.Close()
				for sc := bufio.NewScanner(c); sc.Scan(); {
					time.Sleep(8 * time.Millisecond)
					fmt.Fprintln(c, "OK")
				}
			}()
		}
	}()
	return ln.Addr().String()
}

type lineDriver struct{}

type lineConn struct {
	net.Conn
	r *bufio.Reader
}

func (lineDriver) Open(addr string) (driver.Conn, error) {
	c, err := net.Dial("tcp", addr)
	if err != nil {
		return nil, err
	}
	return &lineConn{c, bufio.NewReader(c)}, nil
}

func (*lineConn) Prepare(string) (driver.Stmt, error) { return nil, errors.ErrUnsupported }
func (*lineConn) Begin() (driver.Tx, error)           { return nil, errors.ErrUnsupported }

func (c *lineConn) ExecContext(_ context.Context, q string, _ []driver.NamedValue) (driver.Result, error) {
	if _, err := fmt.Fprintln(c, q); err != nil {
		return nil, err
	}
	_, err := c.r.ReadString('\n')
	return driver.RowsAffected(1), err
}

type Issuer struct{ db *sql.DB }

func NewIssuer(addr string) (*Issuer, error) {
	db, err := sql.Open("line", addr)
	if err != nil {
		return nil, err
	}
	conns := 2
	if *fixed {
		conns = 16
	}
	db.SetMaxOpenConns(conns)
	db.SetMaxIdleConns(conns)
	return &Issuer{db}, nil
}

func (is *Issuer) Issue(ctx context.Context, service, n int) error {
	_, err := is.db.ExecContext(ctx, fmt.Sprintf("CREATE ROLE svc_%d_%d LOGIN", service, n))
	return err
}

func main() {
	flag.Parse()
	sql.Register("line", lineDriver{})
	is, err := NewIssuer(startDatabase())
	if err != nil {
		log.Fatal(err)
	}
	defer is.db.Close()

	const services, each = 24, 15
	start := time.Now()
	g, ctx := errgroup.WithContext(context.Background())
	for s := range services {
		g.Go(func() error {
			for n := range each {
				if err := is.Issue(ctx, s, n); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := g.Wait(); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("leases=%d elapsed=%v\n", services*each, time.Since(start).Round(time.Millisecond))
}
