// Parcelquotes prices parcels against a tariff database for a fixed period.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"sync/atomic"
	"time"

	"github.com/jackc/puddle/v2"
)

var fixed = flag.Bool("fixed", false, "run the corrected variant")

type session struct{ queries int }

// tariff sleeps in place of a query to a remote database.
func (s *session) tariff(zone int) int {
	s.queries++
	time.Sleep(5 * time.Millisecond)
	return 300 + zone*17
}

type desk struct {
	db     *puddle.Pool[*session]
	quotes atomic.Int64
	cents  atomic.Int64
}

func (d *desk) serve(ctx context.Context, zone int) {
	for ctx.Err() == nil {
		res, err := d.db.Acquire(ctx)
		if err != nil {
			return
		}
		price := res.Value().tariff(zone)
		res.Release()
		d.cents.Add(int64(price))
		d.quotes.Add(1)
	}
}

func main() {
	flag.Parse()
	const clerks = 20
	sessions := int32(11)
	if *fixed {
		sessions = clerks
	}
	db, err := puddle.NewPool(&puddle.Config[*session]{
		Constructor: func(context.Context) (*session, error) { return &session{}, nil },
		Destructor:  func(*session) {},
		MaxSize:     sessions,
	})
	must(err)
	ctx, cancel := context.WithTimeout(context.Background(), 1400*time.Millisecond)
	defer cancel()
	d := &desk{db: db}
	for zone := range clerks {
		go d.serve(ctx, zone)
	}
	<-ctx.Done()
	fmt.Printf("quotes=%d cents=%d\n", d.quotes.Load(), d.cents.Load())
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
