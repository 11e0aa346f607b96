// Command double-buffer filters a signal in one goroutine and digests it in
// another, passing two buffers back and forth.
//
// It looks like ping-pong: the same two goroutines wake each other for the
// whole run. But each hand-off carries a large block, and both sides work at
// the same time. There is nothing to repair.
package main

import (
	"crypto/sha512"
	"fmt"
	"time"
)

const blocks, blockSize = 800, 512 << 10

// record low-pass filters noise. Its state runs on from block to block, so
// blocks must be made in order.
func record(empty <-chan []byte, full chan<- []byte) {
	defer close(full)
	noise, level := uint32(1), uint32(0)
	for range blocks {
		block := <-empty
		for i := range block {
			noise = noise*1664525 + 1013904223
			level = (level*3 + noise>>24) / 4
			block[i] = byte(level)
		}
		full <- block
	}
}

func main() {
	start := time.Now()
	empty, full := make(chan []byte, 2), make(chan []byte, 2)
	for range cap(empty) {
		empty <- make([]byte, blockSize)
	}
	go record(empty, full)

	digest := sha512.New()
	for block := range full {
		digest.Write(block)
		empty <- block
	}
	fmt.Printf("checksum=%x wall=%dms\n", digest.Sum(nil)[:8], time.Since(start).Milliseconds())
}
