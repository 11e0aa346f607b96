// Leaseimport moves DHCP leases from a text export into a bbolt database.
package main

import (
	"bufio"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"
)

var fixed = flag.Bool("fixed", false, "use the revised code path")

var bucket = []byte("leases")

type leaseStore struct{ db *bolt.DB }

func openStore(path string) (*leaseStore, error) {
	db, err := bolt.Open(path, 0o600, &bolt.Options{NoSync: true})
	if err != nil {
		return nil, err
	}
	return &leaseStore{db}, db.Update(func(tx *bolt.Tx) error {
		_, err := tx.CreateBucketIfNotExists(bucket)
		return err
	})
}

func (s *leaseStore) save(mac, name string) error {
	put := func(tx *bolt.Tx) error {
		return tx.Bucket(bucket).Put([]byte(mac), []byte(name))
	}
	if *fixed {
		return s.db.Update(put)
	}
	return s.db.Batch(put)
}

func (s *leaseStore) count() (n int, err error) {
	err = s.db.View(func(tx *bolt.Tx) error {
		n = tx.Bucket(bucket).Stats().KeyN
		return nil
	})
	return n, err
}

func export() string {
	var b strings.Builder
	for i := range 140 {
		fmt.Fprintf(&b, "02:00:00:00:%02x:%02x rack%d-node%d\n", i/16, i%16, i/20, i%20)
	}
	return b.String()
}

func run() error {
	dir, err := os.MkdirTemp("", "leases")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	store, err := openStore(filepath.Join(dir, "leases.db"))
	if err != nil {
		return err
	}
	defer store.db.Close()

	start := time.Now()
	lines := bufio.NewScanner(strings.NewReader(export()))
	for lines.Scan() {
		mac, name, _ := strings.Cut(lines.Text(), " ")
		if err := store.save(mac, name); err != nil {
			return err
		}
	}
	n, err := store.count()
	if err != nil {
		return err
	}
	fmt.Printf("leases=%d elapsed=%v\n", n, time.Since(start))
	return nil
}

func main() {
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}
