// Tabledump exports a database, a page of rows at a time.
package main

import (
	"bytes"
	"context"
	"fmt"
	"hash/crc32"
	"log"
	"time"

	"github.com/sourcegraph/conc/pool"
)

const pageRows = 1000

type Table struct {
	Name string
	Rows int
}

// Span is a half-open range of a table's rows.
type Span struct {
	Table    string
	From, To int
}

var schema = []Table{
	{"accounts", 12_000}, {"addresses", 9_000}, {"carts", 15_000},
	{"coupons", 2_000}, {"events", 280_000}, {"invoices", 14_000},
	{"orders", 18_000}, {"products", 6_000}, {"reviews", 11_000},
}

func plan(tables []Table) []Span {
	var spans []Span
	for _, t := range tables {
		spans = append(spans, Span{t.Name, 0, t.Rows})
	}
	return spans
}

// readPage stands in for a range query.
func readPage(ctx context.Context, table string, from int) ([]byte, error) {
	time.Sleep(5 * time.Millisecond)
	return bytes.Repeat(fmt.Appendf(nil, "%s,%d\n", table, from), pageRows), ctx.Err()
}

func dump(ctx context.Context, s Span) (sum uint64, err error) {
	for from := s.From; from < s.To; from += pageRows {
		page, err := readPage(ctx, s.Table, from)
		if err != nil {
			return 0, err
		}
		sum += uint64(crc32.ChecksumIEEE(page))
	}
	return sum, nil
}

func main() {
	p := pool.NewWithResults[uint64]().WithContext(context.Background()).WithMaxGoroutines(9)
	for _, s := range plan(schema) {
		p.Go(func(ctx context.Context) (uint64, error) { return dump(ctx, s) })
	}
	sums, err := p.Wait()
	if err != nil {
		log.Fatal(err)
	}
	var total uint64
	for _, s := range sums {
		total += s
	}
	fmt.Printf("dump %x\n", total)
}
