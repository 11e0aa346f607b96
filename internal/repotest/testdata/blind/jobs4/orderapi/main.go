// Orderapi records orders for a crowd of customers.
package main

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"flag"
	"fmt"
	"log"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

var fixed = flag.Bool("fixed", false, "use the alternative code path")

type config struct {
	conns int
}

func loadConfig() config {
	cfg := config{conns: 5}
	if *fixed {
		cfg.conns = 64
	}
	return cfg
}

type orders struct{ db *sql.DB }

func openOrders(cfg config, c driver.Connector) *orders {
	db := sql.OpenDB(c)
	db.SetMaxOpenConns(cfg.conns)
	db.SetMaxIdleConns(cfg.conns)
	return &orders{db}
}

func (o *orders) inTx(ctx context.Context, fn func(*sql.Tx) error) error {
	tx, err := o.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := fn(tx); err != nil {
		return errors.Join(err, tx.Rollback())
	}
	return tx.Commit()
}

func (o *orders) place(ctx context.Context, customer, item int) error {
	return o.inTx(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, "INSERT INTO orders VALUES (?, ?)", customer, item)
		return err
	})
}

func main() {
	flag.Parse()
	srv := &server{}
	o := openOrders(loadConfig(), srv)
	defer o.db.Close()

	g, ctx := errgroup.WithContext(context.Background())
	for customer := range 40 {
		g.Go(func() error {
			for item := range 20 {
				if err := o.place(ctx, customer, item); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := g.Wait(); err != nil {
		log.Fatal(err)
	}
	fmt.Println("orders", srv.commits.Load())
}

// server stands in for a managed database.
type server struct{ commits atomic.Int64 }

func (s *server) Connect(context.Context) (driver.Conn, error) { return session{s}, nil }
func (s *server) Open(string) (driver.Conn, error)             { return session{s}, nil }
func (s *server) Driver() driver.Driver                        { return s }

type session struct{ srv *server }

func (session) Prepare(string) (driver.Stmt, error) { return nil, errors.ErrUnsupported }
func (session) Close() error                        { return nil }
func (session) Rollback() error                     { return nil }
func (s session) Begin() (driver.Tx, error)         { return s, nil }

func (session) ExecContext(context.Context, string, []driver.NamedValue) (driver.Result, error) {
	time.Sleep(4 * time.Millisecond)
	return driver.RowsAffected(1), nil
}

func (s session) Commit() error {
	time.Sleep(5 * time.Millisecond)
	s.srv.commits.Add(1)
	return nil
}
