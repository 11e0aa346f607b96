// Keyscan reports the space used under each prefix of a key-value table.
package main

import (
	"context"
	"flag"
	"fmt"
	"iter"
)

var fixed = flag.Bool("fixed", false, "use the alternative code path")

type entry struct {
	prefix uint8
	size   int
}

type table[T any] struct {
	rows []T
}

// Query streams every row that matches keep.
func (t *table[T]) Query(ctx context.Context, keep func(T) bool) <-chan T {
	out := make(chan T)
	go func() {
		defer close(out)
		for row := range t.Matching(keep) {
			select {
			case out <- row:
			case <-ctx.Done():
				return
			}
		}
	}()
	return out
}

// Matching yields every row that matches keep.
func (t *table[T]) Matching(keep func(T) bool) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, row := range t.rows {
			if keep(row) && !yield(row) {
				return
			}
		}
	}
}

func usage(ctx context.Context, t *table[entry], minSize int) [8]int {
	var totals [8]int
	keep := func(e entry) bool { return e.size >= minSize }
	if *fixed {
		for e := range t.Matching(keep) {
			totals[e.prefix] += e.size
		}
		return totals
	}
	for e := range t.Query(ctx, keep) {
		totals[e.prefix] += e.size
	}
	return totals
}

func main() {
	flag.Parse()
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()

	t := &table[entry]{rows: make([]entry, 400_000)}
	for i := range t.rows {
		t.rows[i] = entry{prefix: uint8(i % 8), size: i * 31 % 4096}
	}
	for minSize := 0; minSize < 1000; minSize += 100 {
		fmt.Println(minSize, usage(ctx, t, minSize))
	}
}
