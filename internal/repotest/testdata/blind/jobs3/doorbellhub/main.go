// Doorbellhub keeps a mailbox for every home and forwards the occasional ring.
package main

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

type mailbox[T any] struct {
	mu    sync.Mutex
	cond  sync.Cond
	items []T
}

func newMailbox[T any]() *mailbox[T] {
	m := &mailbox[T]{}
	m.cond.L = &m.mu
	return m
}

func (m *mailbox[T]) send(v T) {
	m.mu.Lock()
	m.items = append(m.items, v)
	m.mu.Unlock()
	m.cond.Broadcast()
}

func (m *mailbox[T]) drain() []T {
	m.mu.Lock()
	defer m.mu.Unlock()
	for len(m.items) == 0 {
		m.cond.Wait()
	}
	out := m.items
	m.items = nil
	return out
}

// push sleeps in place of a call to a remote notification service.
func push() {
	time.Sleep(4 * time.Millisecond)
}

func main() {
	homes := make([]*mailbox[int], 1500)
	var rings atomic.Int64
	for i := range homes {
		homes[i] = newMailbox[int]()
		go func() {
			for {
				for range homes[i].drain() {
					push()
					rings.Add(1)
				}
			}
		}()
	}
	go func() {
		n := 0
		for range time.Tick(8 * time.Millisecond) {
			n += 37
			homes[n%len(homes)].send(n)
		}
	}()
	time.Sleep(1400 * time.Millisecond)
	fmt.Printf("homes=%d rings=%d\n", len(homes), rings.Load())
}
