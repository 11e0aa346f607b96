// Meterjournal stores readings from three substations in a scratch database.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"go.etcd.io/bbolt"
)

var fixed = flag.Bool("fixed", false, "run the corrected variant")

type journal struct{ db *bbolt.DB }

func (j journal) record(station string, seq int, value uint64) error {
	commit := j.db.Batch
	if *fixed {
		commit = j.db.Update
	}
	return commit(func(tx *bbolt.Tx) error {
		b, err := tx.CreateBucketIfNotExists([]byte(station))
		if err != nil {
			return err
		}
		return b.Put(fmt.Appendf(nil, "%06d", seq), fmt.Append(nil, value))
	})
}

// calibrate stands for the arithmetic done on one item; its cost grows with n.
func calibrate(seed uint64, n int) uint64 {
	x := seed | 1
	for range n {
		x ^= x << 13
		x ^= x >> 7
		x ^= x << 17
	}
	return x
}

func main() {
	flag.Parse()
	dir, err := os.MkdirTemp("", "meters")
	must(err)
	defer os.RemoveAll(dir)
	db, err := bbolt.Open(filepath.Join(dir, "m.db"), 0o600, &bbolt.Options{NoSync: true, NoGrowSync: true})
	must(err)
	defer db.Close()
	j := journal{db}
	var wg sync.WaitGroup
	var stored atomic.Int64
	for _, station := range []string{"north", "quay", "mill"} {
		wg.Go(func() {
			for seq := range 110 {
				must(j.record(station, seq, calibrate(uint64(seq), 900_000)))
				stored.Add(1)
			}
		})
	}
	wg.Wait()
	fmt.Printf("stored=%d\n", stored.Load())
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
