// Invoicedigest encodes, decodes and signs invoices.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"runtime"
	"strconv"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

type line struct {
	Item  string
	Cents int
}

type invoice struct {
	Number int
	Lines  []line
}

func draft(n int) invoice {
	inv := invoice{Number: n}
	for i := range 20 {
		inv.Lines = append(inv.Lines, line{"item-" + strconv.Itoa(n+i), 100 + i})
	}
	return inv
}

// sign stands for the arithmetic done on one item; its cost grows with n.
func sign(seed uint64, n int) uint64 {
	x := seed | 1
	for range n {
		x ^= x << 13
		x ^= x >> 7
		x ^= x << 17
	}
	return x
}

func main() {
	var g errgroup.Group
	g.SetLimit(runtime.GOMAXPROCS(0))
	var sum atomic.Uint64
	for book := range 120 {
		g.Go(func() error {
			for n := range 90 {
				raw, err := json.Marshal(draft(book*90 + n))
				if err != nil {
					return err
				}
				var back invoice
				if err := json.Unmarshal(raw, &back); err != nil {
					return err
				}
				sum.Add(sign(uint64(back.Number+len(raw)), 110_000))
			}
			return nil
		})
	}
	must(g.Wait())
	fmt.Printf("sum=%x\n", sum.Load())
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
