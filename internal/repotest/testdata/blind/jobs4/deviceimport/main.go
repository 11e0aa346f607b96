// Deviceimport loads an inventory of devices into a bbolt file.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"

	bolt "go.etcd.io/bbolt"
)

var fixed = flag.Bool("fixed", false, "use the alternative code path")

var bucketName = []byte("devices")

type device struct {
	Serial string
	Rack   int
}

type inventory struct{ db *bolt.DB }

func (inv inventory) write(fn func(*bolt.Tx) error) error {
	if *fixed {
		return inv.db.Update(fn)
	}
	return inv.db.Batch(fn)
}

func (inv inventory) save(d device) error {
	value, err := json.Marshal(d)
	if err != nil {
		return err
	}
	return inv.write(func(tx *bolt.Tx) error {
		b, err := tx.CreateBucketIfNotExists(bucketName)
		if err != nil {
			return err
		}
		return b.Put([]byte(d.Serial), value)
	})
}

func run() error {
	dir, err := os.MkdirTemp("", "inventory")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	db, err := bolt.Open(filepath.Join(dir, "inventory.db"), 0o600, &bolt.Options{NoSync: true, NoGrowSync: true})
	if err != nil {
		return err
	}
	defer db.Close()

	inv := inventory{db}
	for i := range 150 {
		if err := inv.save(device{Serial: fmt.Sprintf("SN%06d", i), Rack: i % 12}); err != nil {
			return err
		}
	}
	return db.View(func(tx *bolt.Tx) error {
		fmt.Println("devices", tx.Bucket(bucketName).Stats().KeyN)
		return nil
	})
}

func main() {
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}
