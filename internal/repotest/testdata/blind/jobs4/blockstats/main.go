// Blockstats counts the records in a block-compressed container file.
package main

import (
	"bytes"
	"compress/flate"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
)

var fixed = flag.Bool("fixed", false, "use the alternative code path")

const blockSize = 512 << 10

type block struct {
	packed []byte
	plain  []byte
}

var buffers = sync.Pool{New: func() any { return new([blockSize]byte) }}

func (b *block) unpack() {
	b.plain = buffers.Get().(*[blockSize]byte)[:]
	r := flate.NewReader(bytes.NewReader(b.packed))
	if _, err := io.ReadFull(r, b.plain); err != nil {
		log.Fatal(err)
	}
}

type container struct {
	blocks [][]byte
}

// scan sends the container's blocks to out.
func (c *container) scan(out chan<- *block) {
	defer close(out)
	for _, packed := range c.blocks {
		b := &block{packed: packed}
		if !*fixed {
			b.unpack()
		}
		out <- b
	}
}

func count(in <-chan *block, records *atomic.Int64) {
	for b := range in {
		if b.plain == nil {
			b.unpack()
		}
		records.Add(int64(bytes.Count(b.plain, []byte{'\n'})))
		buffers.Put((*[blockSize]byte)(b.plain))
	}
}

func sample(n int) *container {
	rng := rand.New(rand.NewPCG(1, 2))
	var plain, packed bytes.Buffer
	for plain.Len() < blockSize {
		fmt.Fprintf(&plain, "%d,%x,%d\n", rng.IntN(9999), rng.Uint64(), rng.IntN(500))
	}
	w, _ := flate.NewWriter(&packed, flate.BestSpeed)
	w.Write(plain.Bytes()[:blockSize])
	w.Close()
	c := &container{}
	for range n {
		c.blocks = append(c.blocks, packed.Bytes())
	}
	return c
}

func main() {
	flag.Parse()
	c := sample(360)
	blocks := make(chan *block, 8)
	var records atomic.Int64
	var wg sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		wg.Go(func() { count(blocks, &records) })
	}
	go c.scan(blocks)
	wg.Wait()
	fmt.Println("records", records.Load())
}
