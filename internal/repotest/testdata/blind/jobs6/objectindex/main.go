// Objectindex records object notifications from a chain in a local metabase.
package main

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"go.etcd.io/bbolt"
)

var bucket = []byte("objects")

type object struct {
	id   [32]byte
	size uint64
}

type metabase struct{ db *bbolt.DB }

func (m *metabase) put(o object) error {
	return m.db.Batch(func(tx *bbolt.Tx) error {
		b, err := tx.CreateBucketIfNotExists(bucket)
		if err != nil {
			return err
		}
		return b.Put(o.id[:], binary.BigEndian.AppendUint64(nil, o.size))
	})
}

func (m *metabase) total() (sum uint64, err error) {
	err = m.db.View(func(tx *bbolt.Tx) error {
		return tx.Bucket(bucket).ForEach(func(_, v []byte) error {
			sum += binary.BigEndian.Uint64(v)
			return nil
		})
	})
	return sum, err
}

// notifications replays the objects announced in past blocks.
func notifications(blocks int) <-chan object {
	out := make(chan object, 32)
	go func() {
		defer close(out)
		for b := range blocks {
			time.Sleep(2 * time.Millisecond) // block download
			for i := range 5 {
				out <- object{sha256.Sum256(fmt.Appendf(nil, "%d/%d", b, i)), uint64(b*100 + i)}
			}
		}
	}()
	return out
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
			log.Printf("%d objects stored", n.Load())
		}
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	dir, err := os.MkdirTemp("", "objectindex")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	db, err := bbolt.Open(filepath.Join(dir, "meta.db"), 0o600, &bbolt.Options{NoSync: true})
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	meta := &metabase{db}
	var stored atomic.Int64
	go reportProgress(ctx, &stored)
	for o := range notifications(28) {
		if err := meta.put(o); err != nil {
			log.Fatal(err)
		}
		stored.Add(1)
	}
	sum, err := meta.total()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("objects", stored.Load(), "bytes", sum)
}
