// Ledgerpost posts payments, one at a time for each account.
package main

import (
	"context"
	"fmt"
	"log"
	"sync"
	"sync/atomic"
	"time"
)

// keyedMutex locks by account number.
type keyedMutex struct {
	mu   sync.Mutex
	free map[int]*sync.Cond
	held map[int]bool
}

func newKeyedMutex() *keyedMutex {
	k := &keyedMutex{held: map[int]bool{}}
	k.free = map[int]*sync.Cond{}
	return k
}

func (k *keyedMutex) lock(key int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.free[key] == nil {
		k.free[key] = sync.NewCond(&k.mu)
	}
	for k.held[key] {
		k.free[key].Wait()
	}
	k.held[key] = true
}

func (k *keyedMutex) unlock(key int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	delete(k.held, key)
	k.free[key].Signal()
}

type ledger struct {
	locks    *keyedMutex
	balances [16]int
}

func (l *ledger) post(account, cents int) {
	l.locks.lock(account)
	defer l.locks.unlock(account)
	time.Sleep(time.Millisecond) // journal append
	l.balances[account] += cents
}

// reportProgress logs the running total until ctx ends.
func reportProgress(ctx context.Context, n *atomic.Int64) {
	tick := time.NewTicker(400 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			log.Printf("%d payments posted", n.Load())
		}
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	l := &ledger{locks: newKeyedMutex()}
	var posted atomic.Int64
	go reportProgress(ctx, &posted)
	var wg sync.WaitGroup
	for terminal := range 3000 {
		wg.Go(func() {
			for i := range 5 {
				l.post((terminal+i)%len(l.balances), terminal%50+i)
				posted.Add(1)
			}
		})
	}
	wg.Wait()
	total := 0
	for _, b := range l.balances {
		total += b
	}
	fmt.Println("payments", posted.Load(), "total", total)
}
