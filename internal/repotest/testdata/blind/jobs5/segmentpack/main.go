// Segmentpack compresses the closed log segments of several streams.
package main

import (
	"bytes"
	"compress/flate"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

type Packer struct {
	free chan *flate.Writer
}

func NewPacker(size, level int) (*Packer, error) {
	p := &Packer{free: make(chan *flate.Writer, size)}
	for range size {
		w, err := flate.NewWriter(io.Discard, level)
		if err != nil {
			return nil, err
		}
		p.free <- w
	}
	return p, nil
}

func (p *Packer) Pack(dst io.Writer, segment []byte) error {
	w := <-p.free
	defer func() { p.free <- w }()
	w.Reset(dst)
	if _, err := w.Write(segment); err != nil {
		return err
	}
	return w.Close()
}

func sampleLog(lines int) []byte {
	rng := rand.New(rand.NewPCG(3, 5))
	var b []byte
	for range lines {
		b = fmt.Appendf(b, "GET /item/%d status=200 ms=%d\n", rng.IntN(90000), rng.IntN(300))
	}
	return b
}

func main() {
	packer, err := NewPacker(runtime.GOMAXPROCS(0), flate.DefaultCompression)
	if err != nil {
		log.Fatal(err)
	}
	data := sampleLog(14_000)
	var packed atomic.Int64
	var g errgroup.Group
	for stream := range 16 {
		g.Go(func() error {
			var out bytes.Buffer
			for segment := range 14 {
				out.Reset()
				if err := packer.Pack(&out, data[stream*100+segment:]); err != nil {
					return err
				}
				packed.Add(int64(out.Len()))
			}
			return nil
		})
	}
	if err := g.Wait(); err != nil {
		log.Fatal(err)
	}
	fmt.Println("packed bytes:", packed.Load())
}
