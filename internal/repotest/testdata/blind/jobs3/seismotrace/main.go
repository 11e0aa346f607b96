// Seismotrace synthesises a recording, loads it back and filters it.
package main

import (
	"bufio"
	"encoding/binary"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"sync"
)

var fixed = flag.Bool("fixed", false, "run the corrected variant")

const samples = 2_000_000

type source interface {
	Next() (uint32, bool)
}

type frames struct {
	r   io.Reader
	buf [4]byte
}

func (f *frames) Next() (uint32, bool) {
	_, err := io.ReadFull(f.r, f.buf[:])
	return binary.LittleEndian.Uint32(f.buf[:]), err == nil
}

func open(f *os.File) source {
	var r io.Reader = io.NewSectionReader(f, 0, samples*4)
	if *fixed {
		r = bufio.NewReaderSize(r, 1<<16)
	}
	return &frames{r: r}
}

// filter stands for the arithmetic done on one item; its cost grows with n.
func filter(seed uint64, n int) uint64 {
	x := seed | 1
	for range n {
		x ^= x << 13
		x ^= x >> 7
		x ^= x << 17
	}
	return x
}

func halves(f func(i int)) {
	var wg sync.WaitGroup
	for h := range 2 {
		wg.Go(func() {
			for i := h * samples / 2; i < (h+1)*samples/2; i++ {
				f(i)
			}
		})
	}
	wg.Wait()
}

func main() {
	flag.Parse()
	raw := make([]byte, samples*4)
	halves(func(i int) { binary.LittleEndian.PutUint32(raw[i*4:], uint32(filter(uint64(i), 110))) })
	f, err := os.CreateTemp("", "seismo")
	must(err)
	defer os.Remove(f.Name())
	_, err = f.Write(raw)
	must(err)
	wave := make([]uint32, 0, samples)
	src := open(f)
	for v, ok := src.Next(); ok; v, ok = src.Next() {
		wave = append(wave, v)
	}
	halves(func(i int) { wave[i] = uint32(filter(uint64(wave[i]), 110)) })
	fmt.Printf("samples=%d last=%x\n", len(wave), wave[samples-1])
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
