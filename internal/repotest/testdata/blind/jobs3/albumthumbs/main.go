// Albumthumbs makes thumbnails for albums while a feed of captions is indexed.
package main

import (
	"flag"
	"fmt"
	"log"
	"sync"
	"sync/atomic"
	"time"

	"github.com/panjf2000/ants/v2"
)

var fixed = flag.Bool("fixed", false, "run the corrected variant")

// fetch sleeps in place of a read from remote storage.
func fetch() {
	time.Sleep(6 * time.Millisecond)
}

// shrink stands for the arithmetic done on one item; its cost grows with n.
func shrink(seed uint64, n int) uint64 {
	x := seed | 1
	for range n {
		x ^= x << 13
		x ^= x >> 7
		x ^= x << 17
	}
	return x
}

type studio struct {
	albums, photos *ants.Pool
	thumbs, sum    atomic.Uint64
}

func (s *studio) album(id uint64) {
	fetch()
	var wg sync.WaitGroup
	for p := range uint64(3) {
		wg.Add(1)
		must(s.photos.Submit(func() {
			defer wg.Done()
			fetch()
			s.sum.Add(shrink(id+p, 50_000))
			s.thumbs.Add(1)
		}))
	}
	wg.Wait()
}

func main() {
	flag.Parse()
	albums, err := ants.NewPool(8)
	must(err)
	s := &studio{albums: albums, photos: albums}
	if *fixed {
		s.photos, err = ants.NewPool(24)
		must(err)
	}
	go func() {
		id := uint64(0)
		for range time.Tick(40 * time.Millisecond) {
			batch := 2
			if id == 10 {
				batch = 8
			}
			for range batch {
				id++
				n := id
				must(s.albums.Submit(func() { s.album(n) }))
			}
		}
	}()
	var captions atomic.Uint64
	go func() {
		for range time.Tick(5 * time.Millisecond) {
			s.sum.Add(shrink(captions.Add(1), 300_000))
		}
	}()
	time.Sleep(1500 * time.Millisecond)
	fmt.Printf("thumbs=%d captions=%d\n", s.thumbs.Load(), captions.Load())
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
