// Pagerwatch delivers pages to devices that hold a long poll open.
package main

import (
	"flag"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

var fixed = flag.Bool("fixed", false, "run the corrected variant")

type board[V any] struct {
	mu    sync.Mutex
	slots map[int]V
	bells map[int]chan struct{}
}

func (b *board[V]) bell(key int) int {
	if *fixed {
		return key
	}
	return 0
}

func (b *board[V]) Await(key int) V {
	for {
		b.mu.Lock()
		if v, ok := b.slots[key]; ok {
			delete(b.slots, key)
			b.mu.Unlock()
			return v
		}
		ch := b.bells[b.bell(key)]
		if ch == nil {
			ch = make(chan struct{})
			b.bells[b.bell(key)] = ch
		}
		b.mu.Unlock()
		<-ch
	}
}

func (b *board[V]) Post(key int, v V) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.slots[key] = v
	if ch := b.bells[b.bell(key)]; ch != nil {
		close(ch)
		delete(b.bells, b.bell(key))
	}
}

func main() {
	flag.Parse()
	const devices = 1200
	b := &board[string]{slots: map[int]string{}, bells: map[int]chan struct{}{}}
	var delivered atomic.Int64
	for d := range devices {
		go func() {
			for b.Await(d) != "" {
				delivered.Add(1)
			}
		}()
	}
	go func() {
		n := 0
		for range time.Tick(2 * time.Millisecond) {
			n += 7
			b.Post(n%devices, "call the ward")
		}
	}()
	time.Sleep(1300 * time.Millisecond)
	fmt.Printf("delivered=%d\n", delivered.Load())
}
