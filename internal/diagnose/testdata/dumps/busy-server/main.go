package main

import (
	"context"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"example.com/dumps/drive"
)

type audit struct {
	mu      sync.Mutex
	more    *sync.Cond
	entries []string
}

func (a *audit) add(entry string) {
	a.mu.Lock()
	time.Sleep(2 * time.Millisecond)
	a.entries = append(a.entries, entry)
	a.mu.Unlock()
	a.more.Signal()
}

func (a *audit) write() {
	for {
		a.mu.Lock()
		for len(a.entries) == 0 {
			a.more.Wait()
		}
		a.entries = nil
		a.mu.Unlock()
	}
}

func main() {
	a := &audit{}
	a.more = sync.NewCond(&a.mu)
	for range 20 {
		go a.write()
	}
	db, slots := drive.Database(), semaphore.NewWeighted(8)
	db.SetMaxOpenConns(6)
	query := func(ctx context.Context) error {
		if err := slots.Acquire(ctx, 1); err != nil {
			return err
		}
		defer slots.Release(1)
		tx, err := db.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer tx.Rollback()
		var n int
		a.add("query")
		return tx.QueryRow("select n").Scan(&n)
	}
	go drive.Serve(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		group, ctx := errgroup.WithContext(r.Context())
		for range 3 {
			group.Go(func() error { return query(ctx) })
		}
		group.Wait()
	}), "/")
	<-make(chan struct{})
}
