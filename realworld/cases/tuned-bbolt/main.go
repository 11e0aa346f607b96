// Scans a bbolt database in read transactions, from a goroutine for each core.
package main

import (
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"runtime"

	"github.com/schedscope/schedscope/realworld/load"
	"go.etcd.io/bbolt"
)

func main() {
	dir, err := os.MkdirTemp("", "bbolt")
	load.Must(err)
	db, err := bbolt.Open(filepath.Join(dir, "db"), 0o600, &bbolt.Options{NoSync: true})
	load.Must(err)
	name := []byte("orders")
	load.Must(db.Update(func(tx *bbolt.Tx) error {
		bucket, err := tx.CreateBucket(name)
		for i := 0; i < 10_000 && err == nil; i++ {
			err = bucket.Put(fmt.Appendf(nil, "%08d", i), make([]byte, 200))
		}
		return err
	}))

	load.Run(runtime.GOMAXPROCS(0), func(_, _ int) error {
		return db.View(func(tx *bbolt.Tx) error {
			var sum uint32
			return tx.Bucket(name).ForEach(func(_, value []byte) error {
				sum = crc32.Update(sum, crc32.IEEETable, value)
				return nil
			})
		})
	})
	load.Must(db.Close())
	load.Must(os.RemoveAll(dir))
}
