// bookmarks imports a browser's export into a local index that can be rebuilt.
package main

import (
	"encoding/binary"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	bolt "go.etcd.io/bbolt"
)

var (
	fixed  = flag.Bool("fixed", false, "use the revised code")
	bucket = []byte("bookmarks")
)

type Bookmark struct {
	Title string   `json:"title"`
	Path  string   `json:"path"`
	Tags  []string `json:"tags"`
}

type Index struct{ db *bolt.DB }

func OpenIndex(dir string) (*Index, error) {
	db, err := bolt.Open(filepath.Join(dir, "index.db"), 0o600, &bolt.Options{NoSync: true, NoGrowSync: true})
	if err != nil {
		return nil, err
	}
	return &Index{db}, db.Update(func(tx *bolt.Tx) error {
		_, err := tx.CreateBucketIfNotExists(bucket)
		return err
	})
}

func (ix *Index) Save(b Bookmark) error {
	val, err := json.Marshal(b)
	if err != nil {
		return err
	}
	put := func(tx *bolt.Tx) error {
		bk := tx.Bucket(bucket)
		id, err := bk.NextSequence()
		if err != nil {
			return err
		}
		return bk.Put(binary.BigEndian.AppendUint64(nil, id), val)
	}
	if *fixed {
		return ix.db.Update(put)
	}
	return ix.db.Batch(put)
}

func (ix *Index) Len() (n int) {
	ix.db.View(func(tx *bolt.Tx) error {
		n = tx.Bucket(bucket).Stats().KeyN
		return nil
	})
	return n
}

func run() error {
	dir, err := os.MkdirTemp("", "bookmarks")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	ix, err := OpenIndex(dir)
	if err != nil {
		return err
	}
	defer ix.db.Close()

	start := time.Now()
	for i := range 140 {
		b := Bookmark{fmt.Sprint("Recipe ", i), fmt.Sprint("/recipes/", i), []string{"food"}}
		if err := ix.Save(b); err != nil {
			return err
		}
	}
	fmt.Printf("imported=%d elapsed=%v\n", ix.Len(), time.Since(start).Round(time.Millisecond))
	return nil
}

func main() {
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}
