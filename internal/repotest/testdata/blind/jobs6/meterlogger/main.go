// Meterlogger samples meters every 50 ms and stores the readings.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"go.etcd.io/bbolt"
	"golang.org/x/sync/errgroup"
)

const period = 50 * time.Millisecond

var readings = []byte("readings")

func sample(ctx context.Context, db *bbolt.DB, meter int, n *atomic.Int64) error {
	tick := time.NewTicker(period)
	defer tick.Stop()
	for seq := range 28 {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-tick.C:
		}
		err := db.Batch(func(tx *bbolt.Tx) error {
			key := fmt.Appendf(nil, "%02d/%04d", meter, seq)
			return tx.Bucket(readings).Put(key, []byte{byte(meter * seq)})
		})
		if err != nil {
			return err
		}
		n.Add(1)
	}
	return nil
}

// reportProgress logs the running total until ctx ends.
func reportProgress(ctx context.Context, n *atomic.Int64) {
	tick := time.NewTicker(500 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			log.Printf("%d readings stored", n.Load())
		}
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	dir, err := os.MkdirTemp("", "meters")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	db, err := bbolt.Open(filepath.Join(dir, "meters.db"), 0o600, &bbolt.Options{NoSync: true})
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	err = db.Update(func(tx *bbolt.Tx) error {
		_, err := tx.CreateBucket(readings)
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	var stored atomic.Int64
	go reportProgress(ctx, &stored)
	g, ctx := errgroup.WithContext(ctx)
	for meter := range 12 {
		g.Go(func() error { return sample(ctx, db, meter, &stored) })
	}
	if err := g.Wait(); err != nil {
		log.Fatal(err)
	}
	fmt.Println("readings", stored.Load())
}
