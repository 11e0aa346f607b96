// Layerdedup finds the distinct chunks in a set of image layers.
package main

import (
	"crypto/sha512"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

const chunkSize = 256 << 10

type index struct {
	mu     sync.Mutex
	refs   map[[32]byte]int
	shared int
}

func (ix *index) note(sum [32]byte) {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	if ix.refs[sum]++; ix.refs[sum] > 1 {
		ix.shared += chunkSize
	}
}

type layer struct{ id, chunks int }

// read fills buf with the nth chunk; the first third of each layer is the base image.
func (l layer) read(n int, buf []byte) {
	seed := [32]byte{byte(n)}
	if n >= l.chunks/3 {
		seed[1], seed[2] = byte(l.id), 1
	}
	rand.NewChaCha8(seed).Read(buf)
}

func scan(layers []layer, ix *index) {
	var next atomic.Int64
	var wg sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		wg.Go(func() {
			buf := make([]byte, chunkSize)
			for {
				i := int(next.Add(1)) - 1
				if i >= len(layers) {
					return
				}
				for n := range layers[i].chunks {
					layers[i].read(n, buf)
					ix.note(sha512.Sum512_256(buf))
				}
			}
		})
	}
	wg.Wait()
}

func main() {
	layers := make([]layer, 200)
	for i := range layers {
		layers[i] = layer{i, 18 + i%7}
	}
	ix := &index{refs: map[[32]byte]int{}}
	start := time.Now()
	scan(layers, ix)
	fmt.Printf("distinct=%d shared_mb=%d elapsed=%v\n", len(ix.refs), ix.shared>>20, time.Since(start))
}
