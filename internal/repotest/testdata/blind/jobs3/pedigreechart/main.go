// Pedigreechart resolves lines of descent for a handful of visitors.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"sync/atomic"
	"time"

	"github.com/graph-gophers/dataloader/v7"
)

var fixed = flag.Bool("fixed", false, "run the corrected variant")

// sires sleeps in place of one query to a remote stud book.
func sires(_ context.Context, ids []int) []*dataloader.Result[int] {
	time.Sleep(14 * time.Millisecond)
	out := make([]*dataloader.Result[int], len(ids))
	for i, id := range ids {
		out[i] = &dataloader.Result[int]{Data: id*2 + 1}
	}
	return out
}

type resolver struct {
	loader *dataloader.Loader[int, int]
}

func newResolver() resolver {
	var opts []dataloader.Option[int, int]
	if *fixed {
		opts = append(opts, dataloader.WithBatchCapacity[int, int](1))
	}
	return resolver{dataloader.NewBatchedLoader(sires, opts...)}
}

func (r resolver) sire(ctx context.Context, id int) int {
	v, err := r.loader.Load(ctx, id)()
	must(err)
	return v
}

func main() {
	flag.Parse()
	var links, oldest atomic.Int64
	for visitor := range 4 {
		go func() {
			for horse := visitor; ; horse += 4 {
				r, id := newResolver(), horse
				for range 6 {
					id = r.sire(context.Background(), id)
					links.Add(1)
				}
				oldest.Store(int64(id))
			}
		}()
	}
	time.Sleep(1500 * time.Millisecond)
	fmt.Printf("links=%d oldest=%d\n", links.Load(), oldest.Load())
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
