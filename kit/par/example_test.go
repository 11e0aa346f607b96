package par_test

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schedscope/schedscope/kit/par"
)

func ExampleFor() {
	squares := make([]int, 6)
	par.For(len(squares), func(i int) { squares[i] = i * i })
	fmt.Println(squares)
	// Output: [0 1 4 9 16 25]
}

func ExampleEach() {
	type page struct {
		text  string
		words int
	}
	pages := []*page{{text: "one two"}, {text: "three"}}
	par.Each(pages, func(p *page) { p.words = len(strings.Fields(p.text)) })
	fmt.Println(pages[0].words, pages[1].words)
	// Output: 2 1
}

func ExampleMap() {
	fmt.Println(par.Map([]string{"a", "b", "c"}, strings.ToUpper))
	// Output: [A B C]
}

func ExminChunks() {
	var mu sync.Mutex
	total := 0
	par.Chunks(10_000, func(lo, hi int) {
		sum := 0
		for i := lo; i < hi; i++ {
			sum += i
		}
		mu.Lock() // once a chunk, not once an item
		defer mu.Unlock()
		total += sum
	})
	fmt.Println(total)
	// Output: 49995000
}

func ExampleForContext() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Millisecond)
	defer cancel()
	err := par.ForContext(ctx, 100, func(ctx context.Context, _ int) error {
		<-ctx.Done() // a server that never answers
		return ctx.Err()
	})
	fmt.Println(err)
	// Output: context deadline exceeded
}

func ExampleEachContext() {
	dates := []string{"2024-02-28", "2024-02-30"}
	err := par.EachContext(context.Background(), dates, func(_ context.Context, date string) error {
		_, err := time.Parse(time.DateOnly, date)
		return err
	})
	fmt.Println(err)
	// Output: parsing time "2024-02-30": day out of range
}

func ExampleMapContext() {
	numbers, err := par.MapContext(context.Background(), []string{"3", "1", "2"},
		func(_ context.Context, s string) (int, error) { return strconv.Atoi(s) })
	fmt.Println(numbers, err)
	// Output: [3 1 2] <nil>
}

func ExminChunksContext() {
	var writes, stored atomic.Int64
	bulkInsert := func(ctx context.Context, rows []string) error {
		writes.Add(1)
		stored.Add(int64(len(rows)))
		return ctx.Err()
	}

	rows := make([]string, 100_000)
	err := par.ChunksContext(context.Background(), len(rows), func(ctx context.Context, lo, hi int) error {
		return bulkInsert(ctx, rows[lo:hi])
	}, par.Workers(4))
	fmt.Println(stored.Load(), "rows in", writes.Load(), "writes:", err)
	// Output: 100000 rows in 32 writes: <nil>
}

func ExampleWorkers() {
	lookUp := func(host string) int {
		time.Sleep(10 * time.Millisecond) // a round trip
		return len(host)
	}
	fmt.Println(par.Map([]string{"a.example", "bb.example"}, lookUp, par.Workers(64)))
	// Output: [9 10]
}

func ExamplePanic() {
	defer func() {
		if p, ok := recover().(*par.Panic); ok {
			fmt.Println(p.Value)
		}
	}()
	par.Map([]int{2, 1, 0}, func(n int) int { return 10 / n })
	// Output: runtime error: integer divide by zero
}
