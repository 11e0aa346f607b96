// peergossip encodes the outbound messages of a node for each of its peers.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"
)

type Codec interface {
	Encode(dst *bytes.Buffer, msg []byte) error
}

func deflate(zw *gzip.Writer, dst *bytes.Buffer, msg []byte) error {
	zw.Reset(dst)
	if _, err := zw.Write(msg); err != nil {
		return err
	}
	return zw.Close()
}

func newWriter() *gzip.Writer {
	zw, _ := gzip.NewWriterLevel(nil, 8)
	return zw
}

type gzipCodec struct {
	lock sync.Mutex
	zw   *gzip.Writer
}

func (c *gzipCodec) Encode(dst *bytes.Buffer, msg []byte) error {
	c.lock.Lock()
	defer c.lock.Unlock()
	return deflate(c.zw, dst, msg)
}

type gzipCodecV2 struct{ writers sync.Pool }

func (c *gzipCodecV2) Encode(dst *bytes.Buffer, msg []byte) error {
	zw, ok := c.writers.Get().(*gzip.Writer)
	if !ok {
		zw = newWriter()
	}
	defer c.writers.Put(zw)
	return deflate(zw, dst, msg)
}

type peer struct {
	codec Codec
	block []byte
	wire  int
}

func (p *peer) announce(rounds int) {
	var frame bytes.Buffer
	for r := range rounds {
		frame.Reset()
		if err := p.codec.Encode(&frame, p.block[r:]); err != nil {
			log.Fatal(err)
		}
		p.wire += frame.Len()
	}
}

func main() {
	fixed := flag.Bool("fixed", false, "use the revised code")
	flag.Parse()
	var codec Codec = &gzipCodec{zw: newWriter()}
	if *fixed {
		codec = &gzipCodecV2{}
	}

	rng := rand.New(rand.NewPCG(3, 4))
	var block []byte
	for len(block) < 48<<10 {
		block = fmt.Appendf(block, "tx from=%d to=%d amount=%d;", rng.IntN(900), rng.IntN(900), rng.IntN(1e5))
	}

	peers := make([]peer, 8)
	var wg sync.WaitGroup
	start := time.Now()
	for i := range peers {
		peers[i] = peer{codec: codec, block: block}
		wg.Go(func() { peers[i].announce(100) })
	}
	wg.Wait()
	wire := 0
	for _, p := range peers {
		wire += p.wire
	}
	fmt.Printf("peers=%d wire=%d elapsed=%v\n", len(peers), wire, time.Since(start).Round(time.Millisecond))
}
