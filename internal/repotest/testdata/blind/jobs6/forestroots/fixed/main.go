// Forestroots rebuilds the Merkle root of every block in a chain.
package main

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"log"
	"sync/atomic"
	"time"
)

type digest = [32]byte

func parent(left, right digest) digest {
	var pair [64]byte
	copy(pair[:], left[:])
	copy(pair[32:], right[:])
	return sha256.Sum256(pair[:])
}

func hashRow(row []digest) []digest {
	next := make([]digest, len(row)/2)
	for i := range next {
		next[i] = parent(row[2*i], row[2*i+1])
	}
	return next
}

func readBlocks(ctx context.Context, out chan<- []digest) {
	defer close(out)
	for height := range 1400 {
		leaves := make([]digest, 1024)
		for i := range leaves {
			binary.BigEndian.PutUint64(leaves[i][:], uint64(height<<16|i))
		}
		select {
		case out <- leaves:
		case <-ctx.Done():
			return
		}
	}
}

// reportProgress logs the running total until ctx ends.
func reportProgress(ctx context.Context, n *atomic.Int64) {
	tick := time.NewTicker(500 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			log.Printf("%d blocks connected", n.Load())
		}
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	var height atomic.Int64
	go reportProgress(ctx, &height)
	blocks := make(chan []digest, 4)
	go readBlocks(ctx, blocks)
	var tip digest
	for row := range blocks {
		for len(row) > 1 {
			row = hashRow(row)
		}
		tip = parent(tip, row[0])
		height.Add(1)
	}
	fmt.Printf("height %d tip %x\n", height.Load(), tip[:8])
}
