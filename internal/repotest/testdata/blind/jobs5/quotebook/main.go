// Quotebook tracks the best price of each symbol on a market feed.
package main

import (
	"context"
	"fmt"
	"sync"
	"time"
)

type Quote struct {
	Symbol string
	Price  int
}

type Book struct {
	quotes  chan Quote
	queries chan chan int
	best    map[string]int
}

func StartBook(ctx context.Context) *Book {
	b := &Book{make(chan Quote), make(chan chan int), map[string]int{}}
	go b.loop(ctx)
	return b
}

func (b *Book) loop(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case q := <-b.quotes:
			b.best[q.Symbol] = max(b.best[q.Symbol], q.Price)
		case reply := <-b.queries:
			reply <- b.index()
		default:
		}
	}
}

func (b *Book) index() (sum int) {
	for _, p := range b.best {
		sum += p
	}
	return sum
}

func (b *Book) Index() int {
	reply := make(chan int)
	b.queries <- reply
	return <-reply
}

// exchange stands in for a venue's feed.
func exchange(venue int, out chan<- Quote) {
	symbols := []string{"ORE", "TIN", "OAT", "GAS", "TEA"}
	tick := time.NewTicker(10 * time.Millisecond)
	defer tick.Stop()
	for i := range 130 {
		<-tick.C
		out <- Quote{symbols[i%len(symbols)], 1000 + (i*97+venue*13)%311}
	}
}

func main() {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	book := StartBook(ctx)
	var wg sync.WaitGroup
	for venue := range 3 {
		wg.Go(func() { exchange(venue, book.quotes) })
	}
	wg.Wait()
	fmt.Println("index:", book.Index())
}
