// Berthregistry clears arriving vessels and records their berths.
package main

import (
	"flag"
	"fmt"
	"log"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-memdb"
)

var fixed = flag.Bool("fixed", false, "run the corrected variant")

type vessel struct {
	Name   string
	Permit int
}

// customs sleeps in place of a call to a remote authority.
func customs(name string) int {
	time.Sleep(4 * time.Millisecond)
	return len(name)
}

// pilot sleeps in place of a call to a remote pilot station.
func pilot() {
	time.Sleep(16 * time.Millisecond)
}

func register(db *memdb.MemDB, name string) {
	v := &vessel{Name: name}
	if *fixed {
		v.Permit = customs(name)
	}
	txn := db.Txn(true)
	if v.Permit == 0 {
		v.Permit = customs(name)
	}
	must(txn.Insert("vessel", v))
	txn.Commit()
}

func main() {
	flag.Parse()
	db, err := memdb.NewMemDB(&memdb.DBSchema{Tables: map[string]*memdb.TableSchema{
		"vessel": {Name: "vessel", Indexes: map[string]*memdb.IndexSchema{
			"id": {Name: "id", Unique: true, Indexer: &memdb.StringFieldIndex{Field: "Name"}},
		}},
	}})
	must(err)
	var wg sync.WaitGroup
	var berthed atomic.Int64
	for quay := range 10 {
		wg.Go(func() {
			for i := range 32 {
				pilot()
				register(db, fmt.Sprintf("v%d-%d", quay, i))
				berthed.Add(1)
			}
		})
	}
	wg.Wait()
	fmt.Printf("berthed=%d\n", berthed.Load())
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
