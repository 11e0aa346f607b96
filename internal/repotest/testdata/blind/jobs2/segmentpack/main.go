// Segmentpack turns ranges of account records into a file of compressed pages.
package main

import (
	"bytes"
	"compress/flate"
	"flag"
	"fmt"
	"log"
	"math/rand"
	"os"
	"runtime"
	"strconv"
	"sync"
	"time"
)

var fixed = flag.Bool("fixed", false, "use the revised code path")

type page struct {
	id     int
	data   []byte
	packed bool
}

type packer struct{ zw *flate.Writer }

func (p *packer) pack(pg *page) {
	var out bytes.Buffer
	if p.zw == nil {
		p.zw, _ = flate.NewWriter(nil, flate.BestCompression)
	}
	p.zw.Reset(&out)
	p.zw.Write(pg.data)
	p.zw.Close()
	pg.data, pg.packed = out.Bytes(), true
}

func render(id int) *page {
	r := rand.New(rand.NewSource(int64(id)))
	b := make([]byte, 0, 130<<10)
	for row := 0; len(b) < 128<<10; row++ {
		b = strconv.AppendInt(append(b, "acct="...), int64(id*10000+row), 10)
		b = strconv.AppendInt(append(b, " nonce="...), r.Int63n(50), 10)
		b = strconv.AppendInt(append(b, " balance="...), r.Int63n(1e6), 10)
		b = append(b, '\n')
	}
	return &page{id: id, data: b}
}

func encode(ids <-chan int, out chan<- *page) {
	var p packer
	for id := range ids {
		pg := render(id)
		if *fixed {
			p.pack(pg)
		}
		out <- pg
	}
}

func write(f *os.File, pages <-chan *page, sizes []int) error {
	var p packer
	for pg := range pages {
		if !pg.packed {
			p.pack(pg)
		}
		if _, err := f.Write(pg.data); err != nil {
			return err
		}
		sizes[pg.id] = len(pg.data)
	}
	return nil
}

func main() {
	flag.Parse()
	f, err := os.CreateTemp("", "segment")
	if err != nil {
		log.Fatal(err)
	}
	defer os.Remove(f.Name())
	defer f.Close()

	start := time.Now()
	sizes := make([]int, 76)
	ids, pages := make(chan int, len(sizes)), make(chan *page, 4)
	for id := range sizes {
		ids <- id
	}
	close(ids)
	var encoders sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		encoders.Go(func() { encode(ids, pages) })
	}
	go func() {
		encoders.Wait()
		close(pages)
	}()
	if err := write(f, pages, sizes); err != nil {
		log.Fatal(err)
	}
	total := 0
	for _, n := range sizes {
		total += n
	}
	fmt.Printf("pages=%d bytes=%d elapsed=%v\n", len(sizes), total, time.Since(start))
}
