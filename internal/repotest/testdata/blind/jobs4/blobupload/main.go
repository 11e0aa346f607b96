// Blobupload copies blobs to an object store that allows eight streams.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

var fixed = flag.Bool("fixed", false, "use the alternative code path")

const streams = 8

type blob struct {
	name string
	kib  int
}

type bucket struct{ stored atomic.Int64 }

// put takes as long as the transfer of b would.
func (s *bucket) put(ctx context.Context, b blob) error {
	select {
	case <-time.After(time.Duration(b.kib) * 10 * time.Microsecond):
		s.stored.Add(int64(b.kib))
		return nil
	case <-ctx.Done():
		return fmt.Errorf("put %s: %w", b.name, ctx.Err())
	}
}

func (s *bucket) putAll(ctx context.Context, blobs []blob) error {
	g, ctx := errgroup.WithContext(ctx)
	for _, b := range blobs {
		g.Go(func() error { return s.put(ctx, b) })
	}
	return g.Wait()
}

func (s *bucket) putFrom(ctx context.Context, blobs []blob) error {
	var next atomic.Int64
	g, ctx := errgroup.WithContext(ctx)
	for range streams {
		g.Go(func() error {
			for i := next.Add(1); i <= int64(len(blobs)); i = next.Add(1) {
				if err := s.put(ctx, blobs[i-1]); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return g.Wait()
}

func upload(ctx context.Context, dst *bucket, blobs []blob) error {
	if *fixed {
		return dst.putFrom(ctx, blobs)
	}
	for group := range slices.Chunk(blobs, streams) {
		if err := dst.putAll(ctx, group); err != nil {
			return err
		}
	}
	return nil
}

func main() {
	flag.Parse()
	blobs := make([]blob, 240)
	for i := range blobs {
		blobs[i] = blob{name: fmt.Sprintf("blob-%03d", i), kib: 400 + i*53%300}
		if i%9 == 2 {
			blobs[i].kib += 5500
		}
	}
	var dst bucket
	if err := upload(context.Background(), &dst, blobs); err != nil {
		log.Fatal(err)
	}
	fmt.Println("KiB stored", dst.stored.Load())
}
