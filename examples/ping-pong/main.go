// Command ping-pong dictionary-encodes and compresses a column of product
// codes. One goroutine owns the dictionary and answers requests over a channel.
//
// Fault: the encoder asks for one code at a time and waits for the answer, so
// every map look-up costs two goroutine switches.
//
// Repair (-fixed): stream the codes through a chans.Queue, which hands them over
// in batches, and wait for an answer once a page.
package main

import (
	"compress/zlib"
	"context"
	"encoding/binary"
	"flag"
	"fmt"
	"hash/crc32"
	"log"
	"math/rand/v2"
	"time"

	"github.com/schedscope/schedscope/kit/chans"
)

const pages, pageSize, queueSize = 70, 16384, 256

// A dictionary replaces each code in a request with its dense id, in place.
type dictionary struct {
	requests chan []uint32
	replies  chan struct{}
}

func (d *dictionary) serve() {
	ids := make(map[uint32]uint32)
	for codes := range d.requests {
		for i, code := range codes {
			id, ok := ids[code]
			if !ok {
				id = uint32(len(ids))
				ids[code] = id
			}
			codes[i] = id
		}
		d.replies <- struct{}{}
	}
}

func (d *dictionary) encode(codes []uint32) {
	d.requests <- codes
	<-d.replies
}

func (d *dictionary) encodeEach(codes []uint32) {
	for i := range codes {
		d.encode(codes[i : i+1])
	}
}

// serveStream is serve for codes that come through a queue. A nil ends a page.
func (d *dictionary) serveStream(ctx context.Context, codes *chans.Queue[*uint32]) {
	ids := make(map[uint32]uint32)
	batch := make([]*uint32, queueSize)
	for {
		n, err := codes.Receive(ctx, batch)
		if err != nil {
			return
		}
		for _, code := range batch[:n] {
			if code == nil {
				d.replies <- struct{}{}
				continue
			}
			id, ok := ids[*code]
			if !ok {
				id = uint32(len(ids))
				ids[*code] = id
			}
			*code = id
		}
	}
}

func (d *dictionary) encodeStream(ctx context.Context, queue *chans.Queue[*uint32], codes []uint32) {
	for i := range codes {
		if err := queue.Send(ctx, &codes[i]); err != nil {
			log.Fatal(err)
		}
	}
	if err := queue.Send(ctx, nil); err != nil {
		log.Fatal(err)
	}
	<-d.replies
}

func main() {
	fixed := flag.Bool("fixed", false, "stream the codes through a queue")
	flag.Parse()

	d := &dictionary{make(chan []uint32), make(chan struct{})}
	go d.serve()
	defer close(d.requests)
	encode := d.encodeEach
	if *fixed {
		ctx, queue := context.Background(), chans.NewQueue[*uint32](queueSize)
		go d.serveStream(ctx, queue)
		defer queue.Close()
		encode = func(codes []uint32) { d.encodeStream(ctx, queue, codes) }
	}

	start := time.Now()
	rng := rand.New(rand.NewPCG(1, 2))
	page := make([]uint32, pageSize)
	var packed []byte
	file := crc32.NewIEEE() // stands in for the column file
	out := zlib.NewWriter(file)
	for range pages {
		for i := range page {
			page[i] = rng.Uint32N(16) * rng.Uint32N(16)
		}
		encode(page)
		packed = packed[:0]
		for _, id := range page {
			packed = binary.LittleEndian.AppendUint32(packed, id)
		}
		if _, err := out.Write(packed); err != nil {
			log.Fatal(err)
		}
	}
	if err := out.Close(); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("checksum=%x wall=%dms\n", file.Sum32(), time.Since(start).Milliseconds())
}
