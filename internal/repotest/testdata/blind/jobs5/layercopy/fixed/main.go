// Layercopy copies the blobs of several images between registries.
package main

import (
	"context"
	"fmt"
	"hash/crc32"
	"log"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

const (
	inFlightBytes  = 16 << 20
	images         = 12
	layersPerImage = 16
)

type Blob struct {
	Name string
	Size int64
}

type Copier struct {
	budget *semaphore.Weighted
	digest atomic.Uint64
}

func NewCopier() *Copier {
	return &Copier{budget: semaphore.NewWeighted(inFlightBytes)}
}

func (c *Copier) reserve(ctx context.Context, n int64) (release func(), err error) {
	if err := c.budget.Acquire(ctx, n); err != nil {
		return nil, fmt.Errorf("reserve %d bytes: %w", n, err)
	}
	return func() { c.budget.Release(n) }, nil
}

func (c *Copier) CopyImage(ctx context.Context, blobs []Blob) error {
	for _, b := range blobs {
		release, err := c.reserve(ctx, b.Size)
		if err != nil {
			return err
		}
		c.digest.Add(transfer(b))
		release()
	}
	return nil
}

// transfer stands in for a pull followed by a push.
func transfer(b Blob) uint64 {
	time.Sleep(16 * time.Millisecond)
	return uint64(crc32.ChecksumIEEE([]byte(b.Name))) + uint64(b.Size)
}

func manifest(image int) []Blob {
	blobs := make([]Blob, layersPerImage)
	for i := range blobs {
		blobs[i] = Blob{fmt.Sprintf("app%d/%d", image, i), int64(360+(image*31+i*17)%140) << 10}
	}
	return blobs
}

func main() {
	c := NewCopier()
	g, ctx := errgroup.WithContext(context.Background())
	for i := range images {
		g.Go(func() error { return c.CopyImage(ctx, manifest(i)) })
	}
	if err := g.Wait(); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("digest %x\n", c.digest.Load())
}
