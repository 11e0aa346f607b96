// Invoicetotals adds up the open invoices of every account.
package main

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"log"
	"sync"
	"sync/atomic"
	"time"
)

type Config struct {
	DSN     string
	Workers int
	Conns   int
	Timeout time.Duration
}

func (c Config) withDefaults() Config {
	c.Workers = cmp.Or(c.Workers, 32)
	c.Conns = cmp.Or(c.Conns, 32)
	c.Timeout = cmp.Or(c.Timeout, 10*time.Second)
	return c
}

type Store struct {
	db      *sql.DB
	timeout time.Duration
}

func Open(cfg Config) (*Store, error) {
	db, err := sql.Open("billing", cfg.DSN)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(cfg.Conns)
	db.SetMaxIdleConns(cfg.Conns)
	return &Store{db: db, timeout: cfg.Timeout}, nil
}

func (s *Store) Due(ctx context.Context, account int) (cents int64, err error) {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	err = s.db.QueryRowContext(ctx, "SELECT sum(cents) FROM invoice WHERE account = ?", account).Scan(&cents)
	return cents, err
}

func main() {
	sql.Register("billing", billing{})
	cfg := Config{DSN: "billing/replica"}.withDefaults()
	store, err := Open(cfg)
	if err != nil {
		log.Fatal(err)
	}
	var total atomic.Int64
	var wg sync.WaitGroup
	for w := range cfg.Workers {
		wg.Go(func() {
			for account := w; account < 640; account += cfg.Workers {
				cents, err := store.Due(context.Background(), account)
				if err != nil {
					log.Fatal(err)
				}
				total.Add(cents)
			}
		})
	}
	wg.Wait()
	fmt.Println("cents due:", total.Load())
}

// billing stands in for the database.
type billing struct{}

func (billing) Open(string) (driver.Conn, error)    { return billing{}, nil }
func (billing) Prepare(string) (driver.Stmt, error) { return nil, errors.ErrUnsupported }
func (billing) Begin() (driver.Tx, error)           { return nil, errors.ErrUnsupported }
func (billing) Close() error                        { return nil }

func (billing) QueryContext(_ context.Context, _ string, args []driver.NamedValue) (driver.Rows, error) {
	time.Sleep(6 * time.Millisecond)
	return &row{value: args[0].Value.(int64) * 731 % 9973}, nil
}

type row struct {
	value int64
	read  bool
}

func (*row) Columns() []string { return []string{"sum"} }
func (*row) Close() error      { return nil }

func (r *row) Next(dest []driver.Value) error {
	if r.read {
		return io.EOF
	}
	dest[0], r.read = r.value, true
	return nil
}
