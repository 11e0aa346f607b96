// Eventshipper encodes events for delivery to a collector.
package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

var fixed = flag.Bool("fixed", false, "use the alternative code path")

type event struct {
	ID      int    `json:"id"`
	Service string `json:"service"`
	Message string `json:"message"`
}

type encoder struct {
	buf bytes.Buffer
	zw  *gzip.Writer
}

func (e *encoder) writer() (*gzip.Writer, error) {
	if *fixed && e.zw != nil {
		e.zw.Reset(&e.buf)
		return e.zw, nil
	}
	var err error
	e.zw, err = gzip.NewWriterLevel(&e.buf, gzip.BestSpeed)
	return e.zw, err
}

// encode returns the wire form of ev, valid until the next call.
func (e *encoder) encode(ev event) ([]byte, error) {
	e.buf.Reset()
	zw, err := e.writer()
	if err != nil {
		return nil, err
	}
	if err := json.NewEncoder(zw).Encode(ev); err != nil {
		return nil, err
	}
	if err := zw.Close(); err != nil {
		return nil, err
	}
	return e.buf.Bytes(), nil
}

func ship(partition, n int, shipped *atomic.Int64) error {
	var enc encoder
	for i := range n {
		ev := event{ID: partition*n + i, Service: "checkout", Message: "order accepted and queued for payment"}
		wire, err := enc.encode(ev)
		if err != nil {
			return err
		}
		shipped.Add(int64(len(wire)))
	}
	return nil
}

func main() {
	flag.Parse()
	var shipped atomic.Int64
	var g errgroup.Group
	for partition := range 2 {
		g.Go(func() error { return ship(partition, 3000, &shipped) })
	}
	if err := g.Wait(); err != nil {
		log.Fatal(err)
	}
	fmt.Println("bytes shipped", shipped.Load())
}
