// Restores the backup of a database whose versions are timestamps, and reads from it.
package main

import (
	"bytes"
	"os"
	"path/filepath"
	"time"

	"github.com/dgraph-io/badger"
	"github.com/schedscope/schedscope/realworld/load"
)

func main() {
	dir, err := os.MkdirTemp("", "badger")
	load.Must(err)
	options := func(name string) badger.Options {
		return badger.DefaultOptions(filepath.Join(dir, name)).WithLogger(nil).WithSyncWrites(false).WithMaxTableSize(1 << 20)
	}
	key := []byte("greeting")

	db, err := badger.OpenManaged(options("original"))
	load.Must(err)
	version := uint64(time.Now().UnixNano())
	txn := db.NewTransactionAt(version, true)
	load.Must(txn.Set(key, []byte("hello")))
	load.Must(txn.CommitAt(version, nil))
	var backup bytes.Buffer
	_, err = db.NewStreamAt(version).Backup(&backup, 0)
	load.Must(err)
	load.Must(db.Close())

	db, err = badger.Open(options("restored"))
	load.Must(err)
	load.Must(db.Load(&backup, 16))
	load.Run(1, func(_, _ int) error {
		return db.View(func(txn *badger.Txn) error {
			for range 100 {
				if _, err := txn.Get(key); err != nil {
					return err
				}
			}
			return nil
		})
	})
	load.Must(db.Close())
	load.Must(os.RemoveAll(dir))
}
