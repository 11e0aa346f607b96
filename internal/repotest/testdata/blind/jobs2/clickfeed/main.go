// Clickfeed replays the partitions of a click topic and totals them by campaign.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"sync"
	"time"
)

var fixed = flag.Bool("fixed", false, "use the revised code path")

const maxProcessing = 2 * time.Second

var errAbandoned = errors.New("subscriber stopped reading")

type record struct {
	offset   int64
	campaign uint16
}

type partition struct {
	id     int64
	end    int64
	out    chan record
	expiry *time.Ticker
}

func (p *partition) fetch(from int64, into []record) []record {
	for o := from; o < p.end && len(into) < cap(into); o++ {
		into = append(into, record{o, uint16((o*2654435761 + p.id) >> 7 % 64)})
	}
	return into
}

func (p *partition) deliver(r record) error {
	if *fixed {
		for range 2 {
			select {
			case p.out <- r:
				return nil
			case <-p.expiry.C:
			}
		}
		return errAbandoned
	}
	select {
	case p.out <- r:
		return nil
	case <-time.After(maxProcessing):
		return errAbandoned
	}
}

func (p *partition) feed() {
	defer close(p.out)
	if *fixed {
		p.expiry = time.NewTicker(maxProcessing)
		defer p.expiry.Stop()
	}
	buf := make([]record, 0, 500)
	for next := int64(0); next < p.end; next += int64(len(buf)) {
		buf = p.fetch(next, buf[:0])
		for _, r := range buf {
			if err := p.deliver(r); err != nil {
				log.Fatalf("partition %d: %v", p.id, err)
			}
		}
	}
}

func main() {
	flag.Parse()
	start := time.Now()
	totals := make([][64]int, 4)
	var wg sync.WaitGroup
	for i := range totals {
		p := &partition{id: int64(i), end: 1400000, out: make(chan record, 4096)}
		go p.feed()
		wg.Go(func() {
			for r := range p.out {
				totals[i][r.campaign]++
			}
		})
	}
	wg.Wait()
	clicks := 0
	for _, t := range totals {
		for _, n := range t {
			clicks += n
		}
	}
	fmt.Printf("clicks=%d elapsed=%v\n", clicks, time.Since(start))
}
