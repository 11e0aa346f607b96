// Pharmacylookup checks prescriptions against a formulary as they arrive.
package main

import (
	"context"
	"fmt"
	"log"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/puddle/v2"
)

type conn struct{ used int }

// query sleeps in place of a round trip to a remote database.
func (c *conn) query(drug int) bool {
	c.used++
	time.Sleep(time.Duration(8+drug%5) * time.Millisecond)
	return drug%11 != 0
}

type counter struct {
	db                *puddle.Pool[*conn]
	approved, refused atomic.Int64
}

func (c *counter) check(drug int) {
	res, err := c.db.Acquire(context.Background())
	must(err)
	defer res.Release()
	if res.Value().query(drug) {
		c.approved.Add(1)
	} else {
		c.refused.Add(1)
	}
}

func main() {
	db, err := puddle.NewPool(&puddle.Config[*conn]{
		Constructor: func(context.Context) (*conn, error) { return &conn{}, nil },
		Destructor:  func(*conn) {},
		MaxSize:     10,
	})
	must(err)
	defer db.Close()
	c := &counter{db: db}
	var wg sync.WaitGroup
	arrivals := time.NewTicker(6 * time.Millisecond)
	defer arrivals.Stop()
	for i := range 220 {
		<-arrivals.C
		for k := range 3 {
			wg.Go(func() { c.check(i*3 + k) })
		}
	}
	wg.Wait()
	fmt.Printf("approved=%d refused=%d\n", c.approved.Load(), c.refused.Load())
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
